// For compare_pretrained.py: family_probe FOLDER TEXT OUT saves the text's ids and their logits.
#include "cli/folder/model_folder.hpp"
#include "nn/safetensors.hpp"

using namespace gradus;

int main(int count, char** words) try {
  if (count != 4) throw Error("usage: family_probe FOLDER TEXT OUT");
  const Model model = load_model(words[1]);
  const NoGrad no_grad;
  const Tensor ids = pad({model.encode(words[2])});
  save_tensors({{"ids", ids}, {"logits", (*model.network)(ids, ids)}}, words[3]);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
