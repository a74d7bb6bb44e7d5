#include "transformer/config.hpp"

namespace gradus {

ModelConfig checked(const ModelConfig& config) {
  const auto at_least = [](Index least, const char* name, Index value) {
    if (value < least)
      fail("model", fmt::format("{} must be at least {}, not {}", name, least, value));
  };
  at_least(1, "vocabulary", config.vocabulary);
  at_least(1, "d_model", config.d_model);
  at_least(1, "heads", config.heads);
  at_least(1, "d_ff", config.d_ff);
  at_least(0, "encoder_layers", config.encoder_layers);
  at_least(0, "decoder_layers", config.decoder_layers);
  if (!(config.dropout >= 0 && config.dropout < 1)) {
    fail("model", fmt::format("dropout must be at least 0 and below 1, not {}", config.dropout));
  }
  return config;
}

}  // namespace gradus
