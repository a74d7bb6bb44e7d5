// Reads and writes Hugging Face's tokenizer.json. Their format can describe many pipelines; we
// accept exactly those that tokenizer.cpp reproduces id for id, and name any other.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "autograd/error.hpp"
#include "text/terminal.hpp"
#include "text/tokenizer_rules.hpp"
#include "text/unicode.hpp"

namespace gradus {
namespace {

using Json = nlohmann::json;
constexpr int none = SpecialTokens::none;
constexpr std::size_t max_added_tokens = 1000;
constexpr std::size_t max_depth = 32;

// The parts of the pipelines that we write.
constexpr std::string_view nfc = R"({"type": "NFC"})";
constexpr std::string_view nfc_and_space = R"({"type": "Sequence", "normalizers": [
    {"type": "NFC"}, {"type": "Prepend", "prepend": " "}]})";
// Hugging Face also normalises the spelling of [MASK]. The last step takes the space off it again.
constexpr std::string_view nfc_and_space_with_mask = R"({"type": "Sequence", "normalizers": [
    {"type": "NFC"}, {"type": "Prepend", "prepend": " "},
    {"type": "Replace", "pattern": {"String": " [MASK]"}, "content": "[MASK]"}]})";
constexpr std::string_view split_characters = R"({"type": "Split",
    "pattern": {"Regex": "[\\s\\S]"}, "behavior": "Isolated", "invert": false})";
constexpr std::string_view split_words = R"({"type": "Sequence", "pretokenizers": [
    {"type": "Split", "behavior": "Isolated", "invert": false, "pattern": {"Regex":
     "'s|'t|'re|'ve|'m|'ll|'d| ?[\\p{L}\\p{M}]+| ?\\p{N}+| ?[^\\s\\p{L}\\p{M}\\p{N}]+|\\s+(?!\\S)|\\s+"}},
    {"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true, "use_regex": false}]})";
constexpr std::string_view join_characters = R"({"type": "Fuse"})";
constexpr std::string_view join_words = R"({"type": "Sequence", "decoders": [
    {"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true, "use_regex": false},
    {"type": "Strip", "content": " ", "start": 1, "stop": 0}]})";

// JSON holds characters, not bytes, so each byte has a visible character that stands for it: itself
// where it is visible, and otherwise the next one from U+0100. That is why a space reads "Ġ".
struct ByteAlphabet {
  std::array<char32_t, 256> characters{};
  std::array<int, 512> bytes{};

  constexpr ByteAlphabet() {
    bytes.fill(none);
    char32_t spare = 0x100;
    for (int byte = 0; byte < 256; ++byte) {
      const bool is_visible = (byte > ' ' && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
      characters[byte] = is_visible ? byte : spare++;
      bytes[characters[byte]] = byte;
    }
  }
};
constexpr ByteAlphabet alphabet;

std::string spell_bytes(std::string_view bytes) {
  std::string spelling;
  for (const unsigned char byte : bytes) unicode::append(spelling, alphabet.characters[byte]);
  return spelling;
}

std::string spelled_bytes(std::string_view spelling) {
  std::string bytes;
  for (std::size_t position = 0; position < spelling.size();) {
    const char32_t character = unicode::next(spelling, position);
    if (character >= alphabet.bytes.size() || alphabet.bytes[character] == none) {
      throw Error(fmt::format("the token {} is not spelled in bytes", excerpt(spelling)));
    }
    bytes += static_cast<char>(alphabet.bytes[character]);
  }
  return bytes;
}

// A parsed file. The vocabulary and the merges, nearly all of it, go into plain lists: that is
// three times as fast as building a tree of them.
class TokenizerFile : public nlohmann::json_sax<Json> {
 public:
  explicit TokenizerFile(const std::string& text) { Json::sax_parse(text, this); }

  Json settings = Json::object();
  std::vector<std::pair<std::string, std::uint64_t>> vocabulary;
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
    if (open_.size() > max_depth) throw Error("the JSON is nested too deeply");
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

// A missing setting reads as null.
const Json& get(const Json& object, const char* key) {
  static const Json missing;
  return object.contains(key) ? object[key] : missing;
}

[[noreturn]] void refuse(std::string_view setting, const Json& value) {
  throw Error(fmt::format(
      "{} = {} is not supported", setting,
      excerpt(value.contains("type") ? value["type"].dump() + value.dump() : value.dump(), 200)));
}

// `allowed` gives the values that each setting may have.
void require(const Json& object, std::string_view name, std::string_view allowed) {
  const Json table = Json::parse(allowed);
  for (const auto& [key, values] : table.items()) {
    const Json& value = get(object, key.c_str());
    if (std::find(values.begin(), values.end(), value) != values.end()) continue;
    refuse(name.empty() ? key : fmt::format("{}.{}", name, key), value);
  }
}

Normalizer read_normalizer(const Json& json) {
  if (json.is_null()) return Normalizer::none;
  if (json == Json::parse(nfc)) return Normalizer::nfc;
  if (json == Json::parse(nfc_and_space) || json == Json::parse(nfc_and_space_with_mask)) {
    return Normalizer::nfc_and_space;
  }
  if (get(json, "type") != "BertNormalizer") refuse("normalizer", json);
  require(json, "normalizer",
          R"({"clean_text": [true], "handle_chinese_chars": [true], "lowercase": [true, false]})");
  const Json& strip_accents = get(json, "strip_accents");
  if (!strip_accents.is_null() && strip_accents != json["lowercase"]) {
    refuse("normalizer.strip_accents", strip_accents);
  }
  return json["lowercase"] == true ? Normalizer::bert_uncased : Normalizer::bert_cased;
}

WordRule read_word_rule(const Json& json) {
  if (json == Json::parse(split_characters)) return WordRule::characters;
  if (json == Json::parse(split_words)) return WordRule::gpt2_with_marks;
  if (get(json, "type") == "BertPreTokenizer") return WordRule::bert;
  if (get(json, "type") != "ByteLevel") refuse("pre_tokenizer", json);
  require(json, "pre_tokenizer", R"({"add_prefix_space": [false], "use_regex": [null, true]})");
  return WordRule::gpt2;
}

WordModel read_model(const Json& json) {
  // Old files leave the type out.
  const Json& type = get(json, "type");
  if (type == "BPE" || (type.is_null() && json.contains("merges"))) {
    require(json, "model", R"({"dropout": [null, 0], "continuing_subword_prefix": [null, ""],
        "end_of_word_suffix": [null, ""], "ignore_merges": [null, false]})");
    return WordModel::bpe;
  }
  if (type == "WordPiece" || (type.is_null() && json.contains("max_input_chars_per_word"))) {
    require(json, "model", R"({"continuing_subword_prefix": ["##"], "unk_token": ["[UNK]"],
        "max_input_chars_per_word": [100]})");
    return WordModel::word_piece;
  }
  require(json, "model", R"({"type": ["WordLevel"], "unk_token": ["<unk>"]})");
  return WordModel::whole_word;
}

bool is_byte_level(WordRule rule) {
  return rule == WordRule::gpt2 || rule == WordRule::gpt2_with_marks;
}

// Each step may be one that we know, and yet not fit the others.
void check_steps_fit(const TokenizerRules& rules, const Json& settings) {
  const bool is_bert = rules.word_rule == WordRule::bert;
  const bool normalizes_as_bert =
      rules.normalizer == Normalizer::bert_cased || rules.normalizer == Normalizer::bert_uncased;
  if (is_bert != normalizes_as_bert || is_bert != (rules.model == WordModel::word_piece) ||
      (rules.model == WordModel::bpe && !is_byte_level(rules.word_rule))) {
    refuse("with this normalizer and model, pre_tokenizer", settings["pre_tokenizer"]);
  }
  const Json& decoder = get(settings, "decoder");
  if (is_bert) {
    require(decoder, "decoder", R"({"type": ["WordPiece"], "prefix": ["##"], "cleanup": [true]})");
  } else if (rules.word_rule == WordRule::gpt2) {
    require(decoder, "decoder", R"({"type": ["ByteLevel"]})");
  } else if (decoder !=
             Json::parse(is_byte_level(rules.word_rule) ? join_words : join_characters)) {
    refuse("decoder", decoder);
  }
}

int read_id(const Json& id, std::size_t size) {
  if (id.is_number_unsigned() && id.get<std::uint64_t>() < size) return id.get<int>();
  throw Error(fmt::format("the id {} is not one of 0 to {}", excerpt(id.dump()), size - 1));
}

void read_vocabulary(TokenizerRules& rules, const TokenizerFile& file) {
  const std::size_t size = file.vocabulary.size();
  if (size == 0 || size > max_vocabulary_size || !file.settings["model"].at("vocab").empty()) {
    throw Error(fmt::format("model.vocab must give ids to 1 to {} tokens", max_vocabulary_size));
  }
  rules.tokens.reserve(size + max_added_tokens);  // `ids` points into them, so they must not move
  rules.tokens.resize(size);
  rules.ids.reserve(size);
  for (const auto& [spelling, number] : file.vocabulary) {
    const int id = read_id(number, size);
    std::string& token = rules.tokens[id];
    if (!token.empty()) throw Error(fmt::format("two tokens have the id {}", id));
    token = is_byte_level(rules.word_rule) ? spelled_bytes(spelling) : spelling;
    if (token.empty() || !rules.ids.emplace(token, id).second) {
      throw Error(fmt::format("the token {} is empty or given twice", excerpt(spelling)));
    }
  }
}

void read_merges(TokenizerRules& rules, TokenizerFile& file) {
  const auto id_of = [&](const std::string& bytes) {
    const int id = rules.find(bytes);
    if (id == none) throw Error(fmt::format("model.vocab lacks {}", excerpt(spell_bytes(bytes))));
    return id;
  };
  for (int byte = 0; byte < 256; ++byte) rules.bpe.set_byte(byte, id_of({static_cast<char>(byte)}));

  // Newer files write a merge as a list of two.
  for (const Json& merge : file.settings["model"].at("merges")) {
    const auto [left, right] = merge.get<std::pair<std::string, std::string>>();
    file.merges.push_back(fmt::format("{} {}", left, right));
  }
  for (const std::string_view merge : file.merges) {
    const std::size_t space = merge.find(' ');
    if (space == merge.npos) throw Error(fmt::format("{} is not a merge", excerpt(merge)));
    const std::string left = spelled_bytes(merge.substr(0, space));
    const std::string right = spelled_bytes(merge.substr(space + 1));
    if (!rules.bpe.add_merge(id_of(left), id_of(right), id_of(left + right))) {
      throw Error(fmt::format("the merge {} is given twice", excerpt(merge)));
    }
  }
}

void read_added_tokens(TokenizerRules& rules, const Json& list) {
  if (list.size() > max_added_tokens) {
    throw Error(fmt::format("there are more than {} added_tokens, the limit", max_added_tokens));
  }
  for (const Json& json : list) {
    require(json, "added_tokens", R"({"single_word": [false], "rstrip": [false]})");
    const std::string content = json.at("content");
    const int id = read_id(json.at("id"), rules.tokens.size() + 1);
    if (id == std::ssize(rules.tokens)) rules.ids.emplace(rules.tokens.emplace_back(content), id);
    if (rules.find(content) != id) refuse("added_tokens", json);

    const bool is_normalized = json.at("normalized");
    const bool is_our_mask = rules.normalizer == Normalizer::nfc_and_space && content == "[MASK]";
    const bool is_respelled = is_normalized && !is_our_mask;
    const std::string spelling = is_respelled ? normalize_text(content, rules.normalizer) : content;
    if (spelling.empty()) refuse("added_tokens", json);
    auto& added = is_normalized ? rules.added_after_normalizing : rules.added_before_normalizing;
    const auto is_shorter = [&](const AddedToken& it) {
      return it.spelling.size() < spelling.size();
    };
    added.insert(std::find_if(added.begin(), added.end(), is_shorter),
                 {spelling, id, json.at("lstrip").get<bool>()});
  }
}

void read_post_processor(TokenizerRules& rules, const Json& json) {
  const Json& type = get(json, "type");
  if (json.is_null() || type == "ByteLevel") return;
  if (type == "RobertaProcessing" || type == "BertProcessing") {
    rules.prefix = {read_id(json.at("cls").at(1), rules.tokens.size())};
    rules.suffix = {read_id(json.at("sep").at(1), rules.tokens.size())};
    return;
  }
  if (type != "TemplateProcessing") refuse("post_processor", json);
  std::vector<int>* side = &rules.prefix;
  for (const Json& item : json.at("single")) {
    if (item.contains("Sequence") && side == &rules.prefix) {
      side = &rules.suffix;
      continue;
    }
    const std::string name = item.at("SpecialToken").at("id");
    const Json& ids = json.at("special_tokens").at(name).at("ids");
    if (ids.size() != 1) refuse("post_processor", json);
    side->push_back(read_id(ids.at(0), rules.tokens.size()));
  }
}

// The file does not say which token has which role, but the names are customary.
SpecialTokens find_special_tokens(const TokenizerRules& rules) {
  const auto first_of = [&](std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      if (rules.find(name) != none) return rules.find(name);
    }
    return none;
  };
  return {.padding = first_of({"[PAD]", "<pad>"}),
          .start = first_of({"[CLS]", "<s>"}),
          .end = first_of({"[SEP]", "</s>", "<|endoftext|>"}),
          .unknown = first_of({"[UNK]", "<unk>"}),
          .mask = first_of({"[MASK]", "<mask>"})};
}

}  // namespace

void read_tokenizer_json(TokenizerRules& rules, const std::string& path) {
  const std::string hint =
      "Gradus reads whole, unchanged tokenizer.json files: its own, and those of GPT-2, BART and "
      "BERT";
  try {
    TokenizerFile file(rules.json);
    const Json& settings = file.settings;
    rules.model = read_model(settings.at("model"));
    require(settings, "", R"({"truncation": [null], "padding": [null]})");
    rules.normalizer = read_normalizer(get(settings, "normalizer"));
    rules.word_rule = read_word_rule(get(settings, "pre_tokenizer"));
    check_steps_fit(rules, settings);
    read_vocabulary(rules, file);
    if (rules.model == WordModel::bpe) read_merges(rules, file);
    read_added_tokens(rules, get(settings, "added_tokens"));
    read_post_processor(rules, get(settings, "post_processor"));
    rules.special = find_special_tokens(rules);
  } catch (const Error& error) {
    fail(printable(path), error.what(), hint);
  } catch (const Json::exception& error) {
    fail(printable(path), "a setting is missing or of the wrong type: " + printable(error.what()),
         hint);
  }
}

// <pad>, <s> and </s> are left out of "added_tokens", so that no text can produce them.
std::string write_tokenizer_json(const TokenizerOptions& options,
                                 const std::vector<std::string>& tokens, const MergeList& merges) {
  const bool by_character = options.kind == TokenizerKind::characters;
  Json file = Json::parse(R"({"version": "1.0", "truncation": null, "padding": null,
      "added_tokens": [], "post_processor": null})");
  const std::string_view for_words = options.mask_token ? nfc_and_space_with_mask : nfc_and_space;
  file["normalizer"] = Json::parse(by_character ? nfc : for_words);
  file["pre_tokenizer"] = Json::parse(by_character ? split_characters : split_words);
  file["decoder"] = Json::parse(by_character ? join_characters : join_words);

  Json& model = file["model"];
  model = Json::parse(options.kind == TokenizerKind::bpe
                          ? R"({"type": "BPE", "merges": []})"
                          : R"({"type": "WordLevel", "unk_token": "<unk>"})");
  for (std::size_t id = 0; id < tokens.size(); ++id) {
    model["vocab"][by_character ? tokens[id] : spell_bytes(tokens[id])] = id;
  }
  for (const auto& [left, right] : merges) {
    model["merges"].push_back(spell_bytes(left) + ' ' + spell_bytes(right));
  }
  if (options.mask_token) {
    Json mask = Json::parse(R"({"content": "[MASK]", "special": true, "normalized": true,
        "single_word": false, "rstrip": false})");
    mask["id"] = model["vocab"]["[MASK]"];
    mask["lstrip"] = !by_character;  // it stands for a word with the space before it
    file["added_tokens"].push_back(mask);
  }
  return file.dump(1) + '\n';
}

}  // namespace gradus
