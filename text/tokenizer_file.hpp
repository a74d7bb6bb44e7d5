// tokenizer.json, parsed for tokenizer_json.cpp. The vocabulary and the merges, nearly all of it,
// go straight into lists: a tree of them would more than double the time that GPT-2's takes to
// load.
#pragma once

#include <string>
#include <vector>

#include "autograd/error.hpp"
#include "nn/files/json.hpp"
#include "text/terminal.hpp"
#include "text/vocabulary.hpp"

namespace gradus {

class TokenizerFile : public nlohmann::json_sax<nlohmann::json> {
 public:
  using Json = nlohmann::json;

  explicit TokenizerFile(const std::string& text) { Json::sax_parse(text, this); }

  Json settings = Json::object();
  SpelledVocabulary vocabulary;
  std::vector<std::string> merges;  // "left right"

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return add(nullptr); }
  bool number_unsigned(number_unsigned_t value) override {
    if (open_.empty() || open_.back() != vocabulary_node_) return add(value);
    vocabulary.emplace_back(key_, value);
    return true;
  }
  bool string(string_t& value) override {
    if (open_.empty() || open_.back() != merges_node_) return add(value);
    merges.push_back(value);
    return true;
  }
  bool key(string_t& name) override {
    if (open_.back()->contains(name)) throw Error(excerpt(name) + " is given twice");
    key_ = name;
    return true;
  }
  bool start_object(std::size_t /*size*/) override { return add(Json::object()); }
  bool start_array(std::size_t /*size*/) override { return add(Json::array()); }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    open_.pop_back();
    return true;
  }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    throw Error(fmt::format("the JSON is cut short or damaged at byte {}", position));
  }

 private:
  bool add(Json value) {
    if (open_.size() > max_json_depth) throw Error("the JSON is nested too deeply");
    Json* node = &settings;
    if (!open_.empty()) {
      node = open_.back()->is_array() ? &open_.back()->emplace_back() : &(*open_.back())[key_];
    }
    *node = std::move(value);
    if (open_.size() == 1) section_ = key_;
    const bool is_in_model = open_.size() == 2 && section_ == "model" && open_.back()->is_object();
    if (is_in_model && key_ == "vocab" && node->is_object()) vocabulary_node_ = node;
    if (is_in_model && key_ == "merges" && node->is_array()) merges_node_ = node;
    if (node->is_structured()) open_.push_back(node);
    return true;
  }

  std::vector<Json*> open_;  // the objects and arrays round the place being read
  std::string key_;
  std::string section_;
  const Json* vocabulary_node_ = nullptr;
  const Json* merges_node_ = nullptr;
};

}  // namespace gradus
