#include "cli/folder/config_json.hpp"

#include "nn/files/json.hpp"
#include "text/terminal.hpp"

namespace gradus {

// By name in the file. A name that is not here reads as the first, and so does not write back.
NLOHMANN_JSON_SERIALIZE_ENUM(Activation, {{Activation::relu, "relu"},
                                          {Activation::gelu, "gelu"},
                                          {Activation::gelu_tanh, "gelu_tanh"}})

namespace {

using Json = nlohmann::json;

// The one list of the fields, for reading and for writing.
template <class Visit>
void for_each_field(ModelDescription& description, Visit visit) {
  auto& config = description.config;
  visit("task", description.task);
  visit("architecture", description.architecture);
  visit("vocabulary", config.vocabulary);
  visit("d_model", config.d_model);
  visit("heads", config.heads);
  visit("d_ff", config.d_ff);
  visit("encoder_layers", config.encoder_layers);
  visit("decoder_layers", config.decoder_layers);
  visit("dropout", config.dropout);
  visit("pre_norm", config.pre_norm);
  visit("final_norm", config.final_norm.emplace(config.has_final_norm()));
  visit("tie_weights", config.tie_weights);
  visit("activation", config.activation);
  visit("norm_epsilon", config.norm_epsilon);
  visit("padding", config.padding);
  visit("longest_source", description.longest_source);
  visit("longest_target", description.longest_target);
  if (description.architecture == "gpt" || description.architecture == "bert") {
    visit("context_length", description.context_length);
  }
}

// Takes the field out of `fields`. A value is right if it survives the trip to our type and back.
template <class T>
void take_field(Json& fields, const char* name, T& value, const std::string& path) {
  if (!fields.contains(name)) fail(path, fmt::format("has no \"{}\"", name));
  const Json& stored = fields[name];
  const Json expected = value;
  const bool right_type = expected.is_number_float()     ? stored.is_number()
                          : expected.is_number_integer() ? stored.is_number_integer()
                                                         : stored.type() == expected.type();
  if (right_type) value = stored.get<T>();
  if (!right_type || Json(value) != stored) {
    fail(path, fmt::format("\"{}\" cannot be {}", name,
                           stored.is_primitive() ? printable(stored.dump().substr(0, 60))
                                                 : std::string("an ") + stored.type_name()));
  }
  fields.erase(name);
}

}  // namespace

std::string to_config_json(const ModelDescription& description) {
  Json fields = {{"format_version", format_version}};
  ModelDescription copy = description;
  for_each_field(copy, [&](const char* name, const auto& value) { fields[name] = value; });
  return fields.dump(2) + "\n";
}

bool is_published_config(std::string_view text, const std::string& path) {
  const Json fields = parse_json_object(text, path);
  return fields.contains("model_type") && !fields.contains("format_version");
}

ModelDescription from_config_json(std::string_view text, const std::string& path) {
  Json fields = parse_json_object(text, path);
  Index version = 0;
  take_field(fields, "format_version", version, path);
  if (version != format_version) {
    fail(path, fmt::format("has format version {}, and this Gradus reads version {}", version,
                           format_version));
  }
  ModelDescription description;
  for_each_field(description,
                 [&](const char* name, auto& value) { take_field(fields, name, value, path); });
  if (!fields.empty()) fail(path, "has the unknown field " + excerpt(fields.begin().key()));
  try {
    check_description(description);
  } catch (const Error& error) {
    fail(path, error.summary, error.hint);
  }
  return description;
}

}  // namespace gradus
