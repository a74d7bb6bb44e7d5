// Reads and writes Hugging Face's tokenizer.json. Their format can describe many pipelines; we
// accept exactly those that tokenizer.cpp reproduces id for id, and name any other.
#include <algorithm>

#include "autograd/error.hpp"
#include "text/terminal.hpp"
#include "text/tokenizer_file.hpp"
#include "text/tokenizer_rules.hpp"
#include "text/vocabulary.hpp"

namespace gradus {
namespace {

using Json = nlohmann::json;

// The parts of the pipelines that we write.
constexpr std::string_view nfc = R"({"type": "NFC"})";
constexpr std::string_view add_space = R"({"type": "Prepend", "prepend": " "})";
// Hugging Face also normalises the spelling of [MASK]. This takes the added space off it again.
constexpr std::string_view keep_mask =
    R"({"type": "Replace", "pattern": {"String": " [MASK]"}, "content": "[MASK]"})";
constexpr std::string_view split_characters = R"({"type": "Split",
    "pattern": {"Regex": "[\\s\\S]"}, "behavior": "Isolated", "invert": false})";
constexpr std::string_view split_words = R"({"type": "Split", "pattern": {"Regex":
"'s|'t|'re|'ve|'m|'ll|'d| ?[\\p{L}\\p{M}]+| ?\\p{N}+| ?[^\\s\\p{L}\\p{M}\\p{N}]+|\\s+(?!\\S)|\\s+"},
    "behavior": "Isolated", "invert": false})";
constexpr std::string_view byte_level =
    R"({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true, "use_regex": false})";
constexpr std::string_view join = R"({"type": "Fuse"})";
constexpr std::string_view drop_space =
    R"({"type": "Strip", "content": " ", "start": 1, "stop": 0})";

Json sequence(const char* key, std::initializer_list<std::string_view> steps) {
  Json json = {{"type", "Sequence"}};
  for (const std::string_view step : steps) json[key].push_back(Json::parse(step));
  return json;
}

// Everything in a file of ours but its vocabulary.
Json our_settings(TokenizerKind kind, bool has_mask) {
  Json json = Json::parse(R"({"version": "1.0", "truncation": null, "padding": null,
      "added_tokens": [], "post_processor": null,
      "model": {"type": "WordLevel", "unk_token": "<unk>"}})");
  if (kind == TokenizerKind::characters) {
    json["normalizer"] = Json::parse(nfc);
    json["pre_tokenizer"] = Json::parse(split_characters);
    json["decoder"] = Json::parse(join);
    return json;
  }
  json["normalizer"] = has_mask ? sequence("normalizers", {nfc, add_space, keep_mask})
                                : sequence("normalizers", {nfc, add_space});
  if (kind == TokenizerKind::words) {
    json["pre_tokenizer"] = Json::parse(split_words);
    json["decoder"] = sequence("decoders", {join, drop_space});
  } else {
    json["pre_tokenizer"] = sequence("pretokenizers", {split_words, byte_level});
    json["decoder"] = sequence("decoders", {byte_level, drop_space});
    json["model"] = {{"type", "BPE"}, {"merges", Json::array()}};
  }
  return json;
}

// A missing setting reads as null.
const Json& get(const Json& object, const char* key) {
  static const Json missing;
  return object.contains(key) ? object[key] : missing;
}

[[noreturn]] void refuse(std::string_view setting, const Json& value) {
  const Json& shown = value.is_object() && value.contains("type") ? value["type"] : value;
  throw Error(
      fmt::format("{} {} is not supported", setting,
                  excerpt(shown.is_string() ? shown.get<std::string>() : shown.dump(), 200)));
}

// `allowed` gives the values that each setting of a step may have.
void require(const Json& settings, const char* step, std::string_view allowed) {
  const Json table = Json::parse(allowed);
  const auto check = [&](const std::string& key) {
    const Json& value = get(get(settings, step), key.c_str());
    if (std::find(table[key].begin(), table[key].end(), value) != table[key].end()) return;
    refuse(fmt::format("{}.{}", step, key), value);
  };
  check("type");  // first, since a wrong type explains the rest
  for (const auto& entry : table.items()) check(entry.key());
}

bool read_our_steps(TokenizerRules& rules, const Json& settings) {
  for (const auto kind : {TokenizerKind::characters, TokenizerKind::words, TokenizerKind::bpe}) {
    const Json ours = our_settings(kind, !get(settings, "added_tokens").empty());
    if (get(settings, "pre_tokenizer") != ours["pre_tokenizer"]) continue;
    for (const char* step : {"normalizer", "decoder"}) {
      if (get(settings, step) != ours[step]) refuse(step, get(settings, step));
    }
    const bool by_character = kind == TokenizerKind::characters;
    rules.normalizer = by_character ? Normalizer::nfc : Normalizer::nfc_and_space;
    rules.word_rule = by_character ? WordRule::characters : WordRule::gpt2_with_marks;
    rules.model = kind == TokenizerKind::bpe ? WordModel::bpe : WordModel::whole_word;
    return true;
  }
  return false;
}

void read_bert_steps(TokenizerRules& rules, const Json& settings) {
  require(settings, "normalizer", R"({"type": ["BertNormalizer"], "clean_text": [true],
      "handle_chinese_chars": [true], "lowercase": [true, false]})");
  require(settings, "decoder", R"({"type": ["WordPiece"], "prefix": ["##"], "cleanup": [true]})");
  const Json& lowercase = settings["normalizer"]["lowercase"];
  const Json& strip_accents = get(settings["normalizer"], "strip_accents");
  if (!strip_accents.is_null() && strip_accents != lowercase) {
    refuse("normalizer.strip_accents", strip_accents);
  }
  rules.normalizer = lowercase == true ? Normalizer::bert_uncased : Normalizer::bert_cased;
  rules.word_rule = WordRule::bert;
  rules.model = WordModel::word_piece;
}

void read_gpt2_steps(TokenizerRules& rules, const Json& settings) {
  require(settings, "pre_tokenizer",
          R"({"type": ["ByteLevel"], "add_prefix_space": [false], "use_regex": [null, true]})");
  require(settings, "decoder", R"({"type": ["ByteLevel"]})");
  if (!get(settings, "normalizer").is_null()) refuse("normalizer", settings["normalizer"]);
  rules.normalizer = Normalizer::none;
  rules.word_rule = WordRule::gpt2;
  rules.model = WordModel::bpe;
}

// "truncation" and "padding" are passed over, as transformers does. They only record how the
// tokenizer was last called before it was saved.
void read_steps(TokenizerRules& rules, const Json& settings) {
  if (get(get(settings, "pre_tokenizer"), "type") == "BertPreTokenizer") {
    read_bert_steps(rules, settings);
  } else if (!read_our_steps(rules, settings)) {
    read_gpt2_steps(rules, settings);
  }

  // Old files leave the model's type out.
  if (rules.model == WordModel::bpe) {
    require(settings, "model", R"({"type": ["BPE", null], "dropout": [null, 0],
        "continuing_subword_prefix": [null, ""], "end_of_word_suffix": [null, ""],
        "ignore_merges": [null, false]})");
  } else if (rules.model == WordModel::word_piece) {
    require(settings, "model", R"({"type": ["WordPiece", null], "unk_token": ["[UNK]"],
        "continuing_subword_prefix": ["##"], "max_input_chars_per_word": [100]})");
  } else {
    require(settings, "model", R"({"type": ["WordLevel"], "unk_token": ["<unk>"]})");
  }
}

int read_id(const Json& id, std::size_t size) {
  if (id.is_number_unsigned() && id.get<std::uint64_t>() < size) return id.get<int>();
  throw Error(fmt::format("the id {} is not one of 0 to {}", excerpt(id.dump()), size - 1));
}

// Newer files write a merge as a list of two.
std::vector<std::string> merges_of(TokenizerFile& file) {
  for (const Json& merge : file.settings.at("model").at("merges")) {
    const auto [left, right] = merge.get<std::pair<std::string, std::string>>();
    file.merges.push_back(fmt::format("{} {}", left, right));
  }
  return std::move(file.merges);
}

void read_added_tokens(TokenizerRules& rules, const Json& list) {
  if (list.size() > max_added_tokens) {
    throw Error(fmt::format("there are more than {} added_tokens, the limit", max_added_tokens));
  }
  for (const Json& json : list) {
    for (const char* setting : {"single_word", "rstrip"}) {
      if (get(json, setting) == true) refuse(fmt::format("added_tokens.{}", setting), true);
    }
    const std::string content = json.at("content");
    const int id = read_id(json.at("id"), rules.tokens.size() + 1);
    if (id == std::ssize(rules.tokens)) rules.ids.emplace(rules.tokens.emplace_back(content), id);
    if (rules.find(content) != id) refuse("added_tokens", json);

    const bool is_normalized = json.at("normalized").get<bool>();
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

}  // namespace

void read_tokenizer_json(TokenizerRules& rules, const std::string& path) {
  const std::string hint =
      "Gradus reads whole, unchanged tokenizer.json files: its own, and those of GPT-2, BART and "
      "BERT";
  try {
    TokenizerFile file(rules.json);
    const Json& settings = file.settings;
    read_steps(rules, settings);
    const Json& not_ids = settings.at("model").at("vocab");
    if (!not_ids.empty()) refuse("model.vocab", not_ids);
    set_vocabulary(rules, file.vocabulary);
    if (rules.model == WordModel::bpe) set_merges(rules, merges_of(file));
    read_added_tokens(rules, get(settings, "added_tokens"));
    read_post_processor(rules, get(settings, "post_processor"));
    rules.special = find_special_tokens(rules);
  } catch (const Error& error) {
    fail(path, error.what(), hint);
  } catch (const Json::exception& error) {
    fail(path, "a setting is missing or of the wrong type: " + printable(error.what()), hint);
  }
}

// <pad>, <s> and </s> are left out of "added_tokens", so that no text can produce them.
std::string write_tokenizer_json(const TokenizerOptions& options,
                                 const std::vector<std::string>& tokens, const MergeList& merges) {
  Json file = our_settings(options.kind, options.mask_token);
  Json& model = file["model"];
  for (std::size_t id = 0; id < tokens.size(); ++id) {
    model["vocab"][options.kind == TokenizerKind::bpe ? spell_bytes(tokens[id]) : tokens[id]] = id;
  }
  for (const auto& [left, right] : merges) {
    model["merges"].push_back(spell_bytes(left) + ' ' + spell_bytes(right));
  }
  if (options.mask_token) {
    Json mask = Json::parse(R"({"content": "[MASK]", "special": true, "normalized": true,
        "single_word": false, "rstrip": false})");
    mask["id"] = model["vocab"]["[MASK]"];
    // It stands for a word with the space before it.
    mask["lstrip"] = options.kind != TokenizerKind::characters;
    file["added_tokens"].push_back(mask);
  }
  return file.dump(1) + '\n';
}

}  // namespace gradus
