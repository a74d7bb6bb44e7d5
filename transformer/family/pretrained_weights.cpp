#include "transformer/family/pretrained_weights.hpp"

#include <algorithm>

#include "autograd/inspect/terminal.hpp"
#include "autograd/kernels/threads.hpp"

namespace gradus {
namespace {

// All but the last are views, which copy nothing.
enum class Stored : std::uint8_t {
  as_ours,
  transposed,   // PyTorch keeps a linear layer's weight as [out, in]
  first_third,  // GPT-2 keeps the query, key and value projections side by side
  second_third,
  last_third,
  from_row_2,   // BART never uses its first two positions
  less_segment  // BERT also adds a vector for the first of two sentences; ours is always the first
};

// A part of our name for a parameter, and what stands in its place in theirs.
struct Rename {
  std::string ours;
  std::string theirs;
  Stored stored = Stored::as_ours;
};

struct Naming {
  std::string prefix;  // some files put this before their names, and some do not
  std::vector<Rename> renames;
  std::vector<std::string> unused;  // parts of the names of tensors that we have no need of
};

Naming gpt2_naming() {
  return {"transformer.",
          {{"embedding.tokens", "wte"},
           {"embedding.positions", "wpe"},
           {"decoder.layers", "h"},
           {"self_residual.norm", "ln_1"},
           {"self_attention.query_projection", "attn.c_attn", Stored::first_third},
           {"self_attention.key_projection", "attn.c_attn", Stored::second_third},
           {"self_attention.value_projection", "attn.c_attn", Stored::last_third},
           {"self_attention.output_projection", "attn.c_proj"},
           {"feed_forward_residual.norm", "ln_2"},
           {"feed_forward.expand", "mlp.c_fc"},
           {"feed_forward.contract", "mlp.c_proj"},
           {"decoder.final_norm", "ln_f"}},
          {".attn.bias", ".attn.masked_bias", "lm_head.weight"}};  // causal masks, and a copy
}

Naming bert_naming() {
  return {"bert.",
          {{"embedding.tokens", "embeddings.word_embeddings"},
           {"embedding.positions", "embeddings.position_embeddings", Stored::less_segment},
           {"embedding.norm", "embeddings.LayerNorm"},
           {"output.bias", "cls.predictions.bias"},
           {"encoder.layers", "encoder.layer"},
           {"self_attention.query_projection", "attention.self.query", Stored::transposed},
           {"self_attention.key_projection", "attention.self.key", Stored::transposed},
           {"self_attention.value_projection", "attention.self.value", Stored::transposed},
           {"self_attention.output_projection", "attention.output.dense", Stored::transposed},
           {"self_residual.norm", "attention.output.LayerNorm"},
           {"feed_forward.expand", "intermediate.dense", Stored::transposed},
           {"feed_forward.contract", "output.dense", Stored::transposed},
           {"feed_forward_residual.norm", "output.LayerNorm"},
           {"transform.", "cls.predictions.transform.dense.", Stored::transposed},
           {"transform_norm", "cls.predictions.transform.LayerNorm"}},
          {"token_type_embeddings", "position_ids", "pooler.", "cls.seq_relationship.",
           "cls.predictions.decoder."}};
}

Naming bart_naming() {
  return {"model.",
          {{"source_embedding.tokens", "shared"},
           {"source_embedding", "encoder"},
           {"target_embedding", "decoder"},
           {"coder.positions", "coder.embed_positions", Stored::from_row_2},
           {"coder.norm", "coder.layernorm_embedding"},
           {"output.bias", "final_logits_bias"},
           {"self_attention", "self_attn"},
           {"cross_attention", "encoder_attn"},
           {"query_projection", "q_proj", Stored::transposed},
           {"key_projection", "k_proj", Stored::transposed},
           {"value_projection", "v_proj", Stored::transposed},
           {"output_projection", "out_proj", Stored::transposed},
           {"self_residual.norm", "self_attn_layer_norm"},
           {"cross_residual.norm", "encoder_attn_layer_norm"},
           {"feed_forward.expand", "fc1", Stored::transposed},
           {"feed_forward.contract", "fc2", Stored::transposed},
           {"feed_forward_residual.norm", "final_layer_norm"}},
          {"embed_tokens.weight", "lm_head.weight"}};
}

bool substitute(std::string& name, const std::string& part, const std::string& replacement) {
  const std::size_t at = name.find(part);
  if (at != std::string::npos) name.replace(at, part.size(), replacement);
  return at != std::string::npos;
}

// The spelling that this file uses for `name`: older files have other ones.
std::string spelled_in(const TensorFile& file, const Naming& naming, const std::string& name) {
  const std::vector<Rename> spellings = {{"", ""},
                                         {"LayerNorm.weight", "LayerNorm.gamma"},
                                         {"LayerNorm.bias", "LayerNorm.beta"},
                                         {"shared", "decoder.embed_tokens"}};
  for (const Rename& spelling : spellings) {
    std::string spelled = name;
    substitute(spelled, spelling.ours, spelling.theirs);
    if (file.entries().contains(spelled)) return spelled;
    if (file.entries().contains(naming.prefix + spelled)) return naming.prefix + spelled;
  }
  return name;
}

Rename find_in_file(const TensorFile& file, const Naming& naming, const std::string& ours) {
  Rename found{ours, ours};
  for (const Rename& rename : naming.renames) {
    const bool applies = substitute(found.theirs, rename.ours, rename.theirs);
    if (applies && rename.stored != Stored::as_ours) found.stored = rename.stored;
  }
  substitute(found.theirs, ".gain", ".weight");
  found.theirs = spelled_in(file, naming, found.theirs);
  return found;
}

// The shape in their file of a parameter that has `shape` in our model.
Shape shape_in_file(const Shape& shape, const Rename& found) {
  if (found.theirs == "final_logits_bias") return {1, shape[0]};
  switch (found.stored) {
    case Stored::transposed:
      return shape.rank() == 2 ? Shape{shape[1], shape[0]} : shape;
    case Stored::first_third:
    case Stored::second_third:
    case Stored::last_third:
      return shape.with(shape.rank() - 1, 3 * shape.back());
    case Stored::from_row_2:
      return shape.with(0, shape[0] + 2);
    default:
      return shape;
  }
}

Tensor arranged(const Tensor& theirs, const Shape& shape, const Rename& found,
                const TensorFile& file) {
  switch (found.stored) {
    case Stored::transposed:
      return theirs.rank() == 2 ? transpose(theirs) : theirs;
    case Stored::first_third:
      return split(theirs, shape.back(), -1)[0];
    case Stored::second_third:
      return split(theirs, shape.back(), -1)[1];
    case Stored::last_third:
      return split(theirs, shape.back(), -1)[2];
    case Stored::from_row_2:
      return slice(theirs, 0, 2, theirs.size(0));
    case Stored::less_segment: {
      std::string segments = found.theirs;
      substitute(segments, "position_embeddings", "token_type_embeddings");
      return theirs + reshape(select(file.read(segments), 0, 0), {shape.back()});
    }
    default:
      return reshape(theirs, shape);
  }
}

}  // namespace

void adopt_weights(const Module& model, const std::string& model_type, const TensorFile& file) {
  const Naming naming = model_type == "gpt2"   ? gpt2_naming()
                        : model_type == "bert" ? bert_naming()
                                               : bart_naming();
  const NamedTensors parameters = model.named_parameters();
  std::vector<Rename> found;
  std::map<std::string, Tensor> loaded;
  for (const auto& [name, parameter] : parameters) {
    found.push_back(find_in_file(file, naming, name));
    const std::string& theirs = found.back().theirs;
    const TensorEntry& entry = file.entry(theirs);
    const Shape expected = shape_in_file(parameter.shape(), found.back());
    if (entry.shape != expected) {
      fail(file.path(),
           fmt::format("{} is {}, but config.json calls for {}", theirs, entry.shape, expected));
    }
    if (entry.type != "F32" && entry.type != "F16" && entry.type != "BF16") {
      fail(file.path(),
           fmt::format("{} has the type {}, not F32, F16 or BF16", theirs, entry.type));
    }
    loaded[theirs] = Tensor();
  }
  for (const auto& entry : file.entries()) {
    const std::string& name = entry.first;
    const auto in_name = [&](const std::string& part) { return name.find(part) != name.npos; };
    if (loaded.contains(name) || std::ranges::any_of(naming.unused, in_name)) continue;
    fail(file.path(), fmt::format("the model has no place for {}", terminal::shorten(name, 100)));
  }

  run_tasks(std::ssize(loaded), [&](Index i) {
    auto& [name, tensor] = *std::next(loaded.begin(), i);
    tensor = file.map(name);
  });
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Tensor& parameter = parameters[i].second;
    parameter.reset(arranged(loaded[found[i].theirs], parameter.shape(), found[i], file).array());
  }
}

}  // namespace gradus
