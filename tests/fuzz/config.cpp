// Any bytes as a config.json give a description that writes back as itself, or an Error.
// Start it from a folder that holds a model's config.json.
#include <cstdint>
#include <cstdlib>

#include "cli/folder/config_json.hpp"

using namespace gradus;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const ModelDescription model =
        from_config_json({reinterpret_cast<const char*>(data), size}, "");
    const std::string text = to_config_json(model);
    if (to_config_json(from_config_json(text, "")) != text) std::abort();
    if (rough_parameter_count(model) < 300) (*make_model(model).network)(pad({{0}}), pad({{0}}));
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
