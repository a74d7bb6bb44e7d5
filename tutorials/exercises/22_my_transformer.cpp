// After lesson 18: Your own transformer, made of your own parts, learns to reverse.
//
// Wire the parts together, and write one step of training. There is one encoder layer and one
// decoder layer, both pre-norm: x = x + sublayer(norm(x)). All the sequences have the same length,
// so there is no padding to hide.
//
// Including .cpp files is unusual, but it makes your earlier answers part of this program.
#include "03_my_relu.cpp"
#include "06_my_matmul.cpp"
#include "08_my_adam.cpp"
#include "09_my_softmax.cpp"
#include "10_my_cross_entropy.cpp"
#include "11_my_linear.cpp"
#include "12_my_embedding.cpp"
#include "14_my_attention.cpp"
#include "15_my_positions.cpp"
#include "17_my_heads.cpp"
#include "18_my_layer_norm.cpp"
#include "20_my_causal_mask.cpp"

constexpr Index d_model = 32;
constexpr Index d_ff = 64;
constexpr Index heads = 2;

struct MyNorm : Module {
  Tensor operator()(const Tensor& x) const { return my_layer_norm(x, gain, bias); }
  Members members() const override { return {{"gain", gain}, {"bias", bias}}; }

  Tensor gain = ones({d_model}).requires_grad();
  Tensor bias = zeros({d_model}).requires_grad();
};

struct MyMultiHead : Module {
  // The queries come from x, and the keys and values from `other`, which may be x again.
  Tensor operator()(const Tensor& x, const Tensor& other, const Mask& mask) const { return todo(); }

  Members members() const override {
    return {{"to_query", to_query},
            {"to_key", to_key},
            {"to_value", to_value},
            {"to_output", to_output}};
  }

  MyLinear to_query{d_model, d_model};
  MyLinear to_key{d_model, d_model};
  MyLinear to_value{d_model, d_model};
  MyLinear to_output{d_model, d_model};
};

// What the encoder's layer and the decoder's have in common: two sublayers.
struct MyLayer : Module {
  // x, plus what self-attention has to add to it.
  Tensor attend(const Tensor& x, const Mask& mask) const { return todo(); }

  // x, plus what the feed-forward network has to add to it: widen, my_relu, narrow.
  Tensor think(const Tensor& x) const { return todo(); }

  Members members() const override {
    return {{"attention_norm", attention_norm},
            {"self_attention", self_attention},
            {"feed_forward_norm", feed_forward_norm},
            {"widen", widen},
            {"narrow", narrow}};
  }

  MyNorm attention_norm;
  MyMultiHead self_attention;
  MyNorm feed_forward_norm;
  MyLinear widen{d_model, d_ff};
  MyLinear narrow{d_ff, d_model};
};

struct MyTransformer : SequenceModel {
  // From ids [batch, length] to vectors that tell the token and its position. The table's numbers
  // are already about as large as the positions', so they need no scaling.
  Tensor embed(const Tensor& ids) const { return todo(); }

  // Returns logits [batch, target_length, vocabulary].
  Tensor forward(const Tensor& source, const Tensor& target) const override {
    const Tensor gathered = encoder.attend(embed(source), Mask::all());
    const Tensor memory = memory_norm(encoder.think(gathered));

    // The decoder attends to the target so far, consults the memory, and thinks.
    const Tensor hidden = todo();
    return output(output_norm(hidden));
  }

  Members members() const override {
    return {{"table", table},
            {"encoder", encoder},
            {"memory_norm", memory_norm},
            {"decoder", decoder},
            {"cross_norm", cross_norm},
            {"cross_attention", cross_attention},
            {"output_norm", output_norm},
            {"output", output}};
  }

  Tensor table = randn({toy_vocabulary, d_model}).requires_grad();
  MyLayer encoder;
  MyNorm memory_norm;
  MyLayer decoder;
  MyNorm cross_norm;
  MyMultiHead cross_attention;
  MyNorm output_norm;
  MyLinear output{d_model, toy_vocabulary};
};

// Forward, backward and update. memories[i] belongs to parameters[i]. Returns the loss.
double my_training_step(const MyTransformer& model, const Batch& batch,
                        std::vector<AdamMemory>& memories, double rate) {
  const std::vector<Tensor> parameters = model.parameters();
  return todo();
}
