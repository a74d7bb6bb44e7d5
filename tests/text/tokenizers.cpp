// The expected ids and scores come from Hugging Face and sacreBLEU: see fixtures/make_text.py.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <thread>

#include "tests/text/helpers.hpp"
#include "text/bleu.hpp"
#include "text/bpe.hpp"
#include "text/tokenizer.hpp"
#include "text/unicode.hpp"

using namespace gradus;
using Json = nlohmann::json;
using Ids = std::vector<int>;
using Strings = std::vector<std::string>;

namespace {

const Json& expected() {
  static const Json json = Json::parse(text_fixture("ids"));
  return json;
}

Strings corpus() { return expected()["corpus"].get<Strings>(); }

Tokenizer load(const std::string& name) {
  return Tokenizer::load(GRADUS_FIXTURES "/text/tokenizer_" + name + ".json");
}

const Strings pieces = {"a",  "the",    " ",  "  ", "\n",  "\t",   "'s",    "é",      "e\u0301",
                        "猫", "\u00A0", "🙂", "42", "<s>", "</s>", "<pad>", "[MASK]", {'\0'}};

}  // namespace

TEST_CASE("ids are those of Hugging Face") {
  for (const auto& entry : expected()["ids"].items()) {
    const Tokenizer tokenizer = load(entry.key());
    for (std::size_t i = 0; i < entry.value().size(); ++i) {
      const auto text = expected()["texts"][i].get<std::string>();
      INFO(entry.key() << ": " << text);
      REQUIRE(tokenizer.add_special_tokens(tokenizer.encode(text)) == entry.value()[i].get<Ids>());
    }
  }
}

TEST_CASE("training writes the files that Hugging Face was given, in any order of the texts") {
  Strings texts = corpus();
  std::reverse(texts.begin(), texts.end());
  for (const std::string name : {"bpe_special", "bpe_mask", "words_mask", "characters_mask"}) {
    const TokenizerOptions options = {.kind = tokenizer_kind(name.substr(0, name.find('_'))),
                                      .vocabulary_size = 380,
                                      .mask_token = name.ends_with("mask")};
    const Tokenizer tokenizer = train_tokenizer(texts, options);
    CHECK(Json::parse(tokenizer.json()) == Json::parse(text_fixture("tokenizer_" + name)));
    const SpecialTokens special = tokenizer.special();
    CHECK(Ids{special.padding, special.start, special.end} == Ids{0, 1, 2});
  }
}

TEST_CASE("BPE learns what recounting every pair after every merge would") {
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    std::map<std::string, std::int64_t> counts;
    for (int i = 0; i < 20; ++i) counts[random_text(random, {"a", "a", "b", "c"})] += 1 + i % 3;
    std::map<std::string, Strings> split;
    for (const auto& [word, count] : counts) {
      for (const char byte : word) split[word].emplace_back(1, byte);
    }
    const auto count_pairs = [&] {
      std::map<std::pair<std::string, std::string>, std::int64_t> pairs;
      for (const auto& [word, tokens] : split) {
        for (std::size_t i = 1; i < tokens.size(); ++i) {
          pairs[{tokens[i - 1], tokens[i]}] += counts[word];
        }
      }
      return pairs;
    };
    for (const auto& merge : learn_merges(counts, 1000)) {
      const auto pairs = count_pairs();
      const auto by_count = [](const auto& a, const auto& b) { return a.second < b.second; };
      REQUIRE(pairs.at(merge) == std::max_element(pairs.begin(), pairs.end(), by_count)->second);
      for (auto& [word, tokens] : split) {
        for (auto at = tokens.begin(); at + 1 < tokens.end(); ++at) {
          if (std::pair(at[0], at[1]) != merge) continue;
          at[0] += at[1];
          at = tokens.erase(at + 1) - 1;
        }
      }
    }
    for (const auto& [pair, count] : count_pairs()) REQUIRE(count == 1);
  }
}

TEST_CASE("any text comes back from BPE up to NFC, and never holds a special token") {
  const Tokenizer tokenizer = load("bpe_special");
  std::mt19937 random(2);
  for (int round = 0; round < 500; ++round) {
    const std::string text = random_text(random, pieces);
    const Ids ids = tokenizer.encode(text);
    REQUIRE(tokenizer.decode(ids) == unicode::nfc(text));
    REQUIRE(std::all_of(ids.begin(), ids.end(), [](int id) { return id > 2; }));
  }
}

TEST_CASE("a word has the same tokens at the start of a sentence as inside it") {
  const auto kind = GENERATE(TokenizerKind::bpe, TokenizerKind::words);
  const Tokenizer tokenizer = train_tokenizer({"dogs see cats", "cats see dogs"}, {.kind = kind});
  CHECK(tokenizer.labels(tokenizer.encode("dogs see dogs")) == Strings{"␣dogs", "␣see", "␣dogs"});
}

TEST_CASE("a script with vowel signs keeps its words whole") {
  const Tokenizer tokenizer = train_tokenizer({"हिन्दी भाषा", "भाषा हिन्दी"});
  CHECK(tokenizer.encode("हिन्दी भाषा").size() == 2);
}

TEST_CASE("a word vocabulary keeps the commonest words and marks the others") {
  const Tokenizer tokenizer =
      train_tokenizer({"a cat, a cat, a dog"},
                      {.kind = TokenizerKind::words, .vocabulary_size = 8, .mask_token = true});
  CHECK(tokenizer.size() == 8);
  CHECK(tokenizer.decode(tokenizer.encode("a dog, a [MASK], cat")) == "a <unk>, a [MASK], cat");
  const Ids literal = tokenizer.encode_literally("a [MASK]");
  CHECK(std::count(literal.begin(), literal.end(), tokenizer.special().mask) == 0);
}

TEST_CASE("characters without special tokens are only those of the text") {
  const Tokenizer tokenizer =
      train_tokenizer({"ba c\n"}, {.kind = TokenizerKind::characters, .special_tokens = false});
  CHECK(tokenizer.labels({0, 1, 2, 3, 4}) == Strings{"\\n", "␣", "a", "b", "c"});
  CHECK(tokenizer.size() == 5);
  CHECK(tokenizer.decode(tokenizer.encode(" a\n\nb")) == " a\n\nb");
  CHECK_THROWS_WITH(tokenizer.encode("aé"), ContainsSubstring("\"é\" (U+00E9)"));
}

TEST_CASE("BERT's pieces join into words, and its special tokens are found") {
  const Tokenizer bert = load("bert_uncased");
  const Ids ids = bert.add_special_tokens(bert.encode("Héllo, [MASK] world!"));
  CHECK(bert.decode(ids) == "hello, [MASK] world!");
  CHECK(bert.label(ids.front()) == "[CLS]");
  CHECK(ids.back() == bert.special().end);
  CHECK(bert.label(bert.special().mask) == "[MASK]");
}

TEST_CASE("a stream never emits half a character") {
  const Tokenizer tokenizer = train_tokenizer({"a"});  // bytes alone
  const Ids cat = tokenizer.encode("猫");
  CHECK(tokenizer.labels(cat) == Strings{"␣", "\\xe7", "\\x8c", "\\xab"});
  TextStream stream(tokenizer, tokenizer.encode("a"));
  Strings emitted;
  for (const int id : cat) emitted.push_back(stream.push(id));
  CHECK(emitted == Strings{" ", "", "", "猫"});
  CHECK(stream.push(cat[1]).empty());
  CHECK(stream.finish() == "\uFFFD");

  std::mt19937 random(3);
  std::string bytes;
  std::string text;
  for (int i = 0; i < 2000; ++i) {
    const int byte = 0x70 + static_cast<int>(random() % 0x90);
    bytes += static_cast<char>(byte);
    const std::string piece = stream.push(3 + byte);
    REQUIRE(unicode::is_valid(piece));
    text += piece;
  }
  CHECK(text + stream.finish() == unicode::repair(bytes));
}

TEST_CASE("a very long word trains and encodes") {
  std::mt19937 random(4);
  std::string word(20'000, 'a');
  while (word.size() < 40'000) word += random_text(random, {"a", "b", "c"});
  const Tokenizer tokenizer = train_tokenizer({word}, {.vocabulary_size = 500});
  const Ids ids = tokenizer.encode(word);
  CHECK(ids.size() < word.size() / 4);
  CHECK(tokenizer.decode(ids) == word);
}

TEST_CASE("threads can share a tokenizer") {
  const Tokenizer shared = load("gpt2");
  const Strings texts = corpus();
  const auto encode_all = [&](const Tokenizer& tokenizer, std::vector<Ids>& ids) {
    for (const std::string& text : texts) ids.push_back(tokenizer.encode(text));
  };
  std::vector<Ids> alone, first, second;
  encode_all(load("gpt2"), alone);
  std::thread other([&] { encode_all(shared, first); });
  encode_all(shared, second);
  other.join();
  CHECK(first == alone);
  CHECK(second == alone);
}

TEST_CASE("a setting that we do not implement is refused by name") {
  const auto check = [](const std::string& name, const std::string& pointer, const Json& value,
                        const std::string& message) {
    Json json = Json::parse(text_fixture("tokenizer_" + name));
    json[Json::json_pointer(pointer)] = value;
    CHECK_THROWS_WITH(Tokenizer::from_json(json.dump()), ContainsSubstring(message));
  };
  check("gpt2", "/model/type", "Unigram", "model.type \"Unigram\"");
  check("gpt2", "/model/dropout", 0.1, "model.dropout");
  check("gpt2", "/model/ignore_merges", true, "model.ignore_merges");
  check("gpt2", "/normalizer/type", "NFKC", "normalizer \"NFKC\"");
  check("gpt2", "/pre_tokenizer/type", "Metaspace", "pre_tokenizer.type \"Metaspace\"");
  check("gpt2", "/pre_tokenizer/add_prefix_space", true, "add_prefix_space");
  check("gpt2", "/added_tokens/0/rstrip", true, "added_tokens.rstrip");
  check("gpt2", "/model/vocab/a", 4'000'000'000U, "must occur once");
  check("gpt2", "/model/vocab/a", -1, "model.vocab");
  check("gpt2", "/model/merges/0", "q q", "lacks \"qq\"");
  check("bart", "/post_processor/cls/1", 9999, "9999");
  check("bert_cased", "/normalizer/strip_accents", true, "normalizer.strip_accents");
  check("bpe_special", "/decoder", nullptr, "decoder");
}

TEST_CASE("a tokenizer that was saved after cutting and padding a batch does neither") {
  Json json = Json::parse(text_fixture("tokenizer_gpt2"));
  json["truncation"] = {{"direction", "Right"}, {"max_length", 2}};
  json["padding"] = {{"strategy", {{"Fixed", 64}}}, {"pad_id", 0}};
  const std::string text = "Hello, wide world!";
  CHECK(Tokenizer::from_json(json.dump()).encode(text) == load("gpt2").encode(text));
}

TEST_CASE("damaged files and bad arguments get a message") {
  const std::string whole = text_fixture("tokenizer_bart");
  for (std::size_t size = 0; size < whole.size() - 1; size += 397) {
    CHECK_THROWS_WITH(Tokenizer::from_json(whole.substr(0, size)), ContainsSubstring("cut short"));
  }
  CHECK_THROWS_WITH(Tokenizer::from_json(std::string(100'000, '[')), ContainsSubstring("nested"));
  CHECK_THROWS_WITH(load("gpt2").encode("a\xFF"), ContainsSubstring("not UTF-8"));
  CHECK_THROWS_WITH(load("gpt2").decode({380}), ContainsSubstring("0 to 379"));
  CHECK_THROWS_WITH(train_tokenizer({"a"}, {.vocabulary_size = 258}), ContainsSubstring("259"));
  CHECK_THROWS_WITH(train_tokenizer({""}), ContainsSubstring("no text"));
  CHECK_THROWS_WITH(corpus_bleu({"a"}, {}), ContainsSubstring("1 translations meet 0"));
  CHECK_THROWS_WITH(corpus_bleu({"a"}, {"a"}, "intl"), ContainsSubstring("\"intl\""));
}

TEST_CASE("BLEU has sacreBLEU's words and scores") {
  static const Json sacre = Json::parse(text_fixture("bleu"));
  const std::string tokenize = GENERATE("none", "13a", "zh", "char");
  INFO(tokenize);
  for (std::size_t i = 0; i < sacre["texts"].size(); ++i) {
    CHECK(bleu_words(sacre["texts"][i].get<std::string>(), tokenize) ==
          sacre["words"][tokenize][i].get<Strings>());
  }
  for (const Json& corpus : sacre["cases"]) {
    const Bleu bleu = corpus_bleu(corpus["translations"].get<Strings>(),
                                  corpus["references"].get<Strings>(), tokenize);
    CHECK_THAT(bleu.score, WithinAbs(corpus["scores"][tokenize].get<double>(), 1e-9));
  }
}
