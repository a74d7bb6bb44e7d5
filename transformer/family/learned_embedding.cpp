#include "transformer/family/learned_embedding.hpp"

#include <cmath>

namespace gradus {
namespace {

Index checked_context(Index length) {
  if (length < 1) fail("model", fmt::format("the context must be at least 1, not {}", length));
  return length;
}

}  // namespace

LearnedEmbedding::LearnedEmbedding(const ModelConfig& config, Index context_length, Caller)
    : tokens(config.vocabulary, config.d_model, 1 / std::sqrt(config.d_model)),
      positions(checked_context(context_length), config.d_model, 1 / std::sqrt(config.d_model)),
      dropout(config.dropout) {
  if (config.positions) {
    fail("model", "this model learns its positions, so it cannot use config.positions",
         "to start them from values of your own, assign to its embedding's positions.weight");
  }
  if (!config.pre_norm) norm.emplace(config.d_model, config.norm_epsilon);
}

Tensor LearnedEmbedding::operator()(const Tensor& ids, Index first, Caller) const {
  const Scope scope(*this);
  const Index end = first + ids.size(-1);
  if (end > context_length()) {
    fail("positions",
         fmt::format("{} tokens do not fit the model's context of {}", end, context_length()),
         "shorten the text: the model has learned no vectors for later positions");
  }
  const Tensor places = slice(arange(end, int32), 0, first, end);  // [length]
  const Tensor sum = tokens(ids) + positions(places);
  return dropout(norm ? (*norm)(sum) : sum);
}

Members LearnedEmbedding::members() const {
  return {{"tokens", tokens}, {"positions", positions}, {"norm", norm}, {"dropout", dropout}};
}

}  // namespace gradus
