#include "text/files.hpp"

#include <functional>
#include <utility>

#include "tests/text/helpers.hpp"
#include "text/pairs.hpp"
#include "text/terminal.hpp"

using namespace gradus;
using namespace std::string_literals;

namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

Pairs plain(const std::vector<SentencePair>& pairs) {
  Pairs result;
  for (const SentencePair& pair : pairs) result.emplace_back(pair.source, pair.target);
  return result;
}

Pairs tsv(std::string_view bytes, const ReadOptions& options = {}) {
  return plain(read_pairs(ScratchFile(bytes, ".tsv").path, options));
}

Pairs csv(std::string_view bytes, const ReadOptions& options = {}) {
  return plain(read_pairs(ScratchFile(bytes, ".CSV").path, options));
}

Pairs parallel(std::string_view source, std::string_view target, const ReadOptions& options = {}) {
  return plain(
      read_parallel(ScratchFile(source, ".en").path, ScratchFile(target, ".de").path, options));
}

std::string utf16(std::u16string_view text, bool big_endian = false) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

// Matches a message that holds both.
auto says(const std::string& where, const std::string& what) {
  const auto holds_both = [=](const std::string& message) {
    return message.find(where) != message.npos && message.find(what) != message.npos;
  };
  // Catch2 v3 copies a temporary, but would keep a reference to a local.
  return Catch::Matchers::Predicate<std::string>(std::function(holds_both), where + " … " + what);
}

const Pairs clean = {{"Hi.", "Grüß dich."}, {"Go, now!", "Geh!"}};

}  // namespace

TEST_CASE("a table gives the same pairs however it was saved") {
  CHECK(tsv("Hi.\tGrüß dich.\nGo, now!\tGeh!\n") == clean);
  CHECK(tsv("\uFEFFHi.\tGrüß dich.\r\nGo, now!\tGeh!") == clean);
  CHECK(tsv("Hi.\tGrüß dich.\rGo, now!\tGeh!\r") == clean);
  CHECK(tsv("\n Hi. \tGru\u0308ß  dich.\u00A0\n  \n\t\n\uFEFFGo, now!\tGeh!\t\n\n") == clean);
  CHECK(tsv("Hi.\tGrüß dich.\tCC-BY\nGo, now!\tGeh!\t\n") == clean);
  CHECK(tsv(utf16(u"\uFEFFHi.\tGrüß dich.\r\nGo, now!\tGeh!\r\n")) == clean);
  CHECK(tsv(utf16(u"\uFEFFHi.\tGrüß dich.\nGo, now!\tGeh!", true)) == clean);
  CHECK(csv("Hi.,Grüß dich.\n\"Go, now!\",Geh!\n,\n") == clean);
  CHECK(csv("\"Hi.\", \"Grüß\r\ndich.\" \r\n\"Go, now!\", \"Geh!\"") == clean);
}

TEST_CASE("a file that does not fit names the option that reads it") {
  const std::string latin = "Hi.\tGr\xFC\xDF dich.\nGo, now!\tGeh!\n";
  CHECK_THROWS_WITH(tsv("a\tb\r\n" + latin), says(".tsv:2", "--encoding"));
  CHECK(tsv(latin, {.encoding = "windows-1252"}) == clean);
  CHECK_THROWS_WITH(tsv(latin, {.encoding = "klingon"}), says("--encoding", "klingon"));
  CHECK_THROWS_WITH(tsv(utf16(u"a\tb\n")), says(".tsv:1", "--encoding utf-16le"));
  CHECK_THROWS_WITH(tsv("a\tb\nc\t\xE7\x8C"), says(".tsv:2", "not UTF-8"));

  const std::string semicolons = "Hi.;Grüß dich.\nGo, now!;Geh!\n";
  CHECK_THROWS_WITH(csv(semicolons), says(".CSV:1", "--delimiter ';'"));
  CHECK_THROWS_WITH(tsv(semicolons), says(".tsv:1", "--delimiter ';'"));
  CHECK(csv(semicolons, {.delimiter = ";"}) == clean);
  CHECK_THROWS_WITH(csv("Yes, sir;Jawohl\nNo;Nein, nie\n"), says(".CSV:1", "--delimiter ';'"));
  CHECK_THROWS_WITH(csv("Yes, sir\tJawohl\nNo\tNein, nie\n"), says(".CSV:1", "--delimiter tab"));
  CHECK_THROWS_WITH(csv("a,b", {.delimiter = "::"}), says("--delimiter", "::"));

  const std::string titled = "My phrases\n\nHi.\tGrüß dich.\nGo, now!\tGeh!\n";
  CHECK_THROWS_WITH(tsv(titled), says(".tsv:1", "--skip 2"));
  CHECK(tsv(titled, {.skip = 2}) == clean);
  CHECK_THROWS_WITH(csv("Title,\n,\na.,b\nc,d\n"), says(".CSV:1", "--skip 2"));
  CHECK_THROWS_WITH(tsv(titled, {.skip = 9}), says("no pairs", "--skip"));

  const std::string numbered = "1\tGrüß dich.\tHi.\n2\tGeh!\tGo, now!\n";
  CHECK_THROWS_WITH(tsv(numbered), says("column 1", "--columns"));
  CHECK(tsv(numbered, {.columns = "3,2"}) == clean);
  CHECK_THROWS_WITH(tsv(numbered, {.columns = "3,4"}), says("--columns", "\"4\""));
  CHECK_THROWS_WITH(tsv(numbered, {.columns = "2,2"}), says("--columns", "same"));
  CHECK(tsv("1\tone\n2\ttwo\n").size() == 2);
}

TEST_CASE("bytes that spell no character are reported with their line, in any encoding") {
  CHECK_THROWS_WITH(tsv(utf16(u"\uFEFFa\tb\nc\td\ne\t\xD800\n")), says(".tsv:3", "not UTF-16LE"));
  CHECK_THROWS_WITH(tsv("a\tb\nc\t\x81\n", {.encoding = "shift_jis"}), says(".tsv:2", "shift_jis"));
}

TEST_CASE("a byte-order mark goes, even where it shares its bytes with the text") {
  CHECK(decode_text("+/v9zKw-", "utf-7.txt") == "猫");
  CHECK(decode_text("\x84\x31\x95\x33\xC3\xA8", "gb.txt", "gb18030") == "猫");
}

TEST_CASE("a header row is neither trained on nor dropped without being asked") {
  const std::string rows = "Hi.\tGrüß dich.\nGo, now!\tGeh!\n";
  const std::string header =
      GENERATE("English\tDeutsch\n", "en\tde\n", "Source text\ttarget_text\n", "English\t中文\n");
  CHECK_THROWS_WITH(tsv(header + rows), says(".tsv:1", "--skip 1"));
  CHECK(tsv(header + rows, {.skip = 1}) == clean);
  CHECK(tsv(header + rows, {.skip = 0}).size() == 3);
  CHECK_THROWS_WITH(tsv("Title\n" + header + rows, {.skip = 1}), says(".tsv:2", "--skip 2"));
  CHECK(tsv("Satz A\tSatz B\n" + rows, {.columns = "satz a, Satz B"}) == clean);
  CHECK(tsv("one\teins\ntwo\tzwei\n").size() == 2);
}

TEST_CASE("two bare words above whole sentences may be a header") {
  std::string file = "Vorlage\tFassung\n";
  for (int i = 0; i < 10; ++i) file += "Go on.\tMach weiter.\n";
  CHECK_THROWS_WITH(tsv(file), says(".tsv:1", "--skip 1"));
  CHECK(tsv(file + "cat\tKatze\n").size() == 12);
}

TEST_CASE("quotes in a tab-separated file are text in a corpus and wrapping from a spreadsheet") {
  CHECK(tsv("\"Look,\" she said.\tx\nI too.\t\"我也要。\"\n") ==
        Pairs{{"\"Look,\" she said.", "x"}, {"I too.", "\"我也要。\""}});
  CHECK(tsv("I too.\t\"我也要。\"\n") == Pairs{{"I too.", "\"我也要。\""}});
  CHECK(tsv("\"\"\"Look,\"\" she said.\"\tx\n") == Pairs{{"\"Look,\" she said.", "x"}});
  CHECK(tsv("\"Hi.\"\t\"Grüß dich.\"\n\"Go, now!\"\t\"Geh!\"\n") == clean);

  CHECK(tsv("\"Why?\" \"So.\"\t\"为何？\"\"因为。\"\n")[0].second == "\"为何？\"\"因为。\"");

  const std::string either = "Hi.\tGrüß dich.\n\"Go, now!\"\tGeh!\n";
  CHECK_THROWS_WITH(tsv(either), says(".tsv:2", "--quotes"));
  CHECK(tsv(either, {.quotes = "csv"}) == clean);
  CHECK(tsv(either, {.quotes = "keep"})[1].first == "\"Go, now!\"");
  CHECK_THROWS_WITH(tsv("\"One\tEins\nTwo\"\tZwei\n"), says(".tsv:1", "--quotes"));
}

TEST_CASE("a damaged row is refused with its line") {
  CHECK_THROWS_WITH(csv("a.,b\nGo, now!,Geh!\nc,d\n"), says(".CSV:2", "3 columns"));
  CHECK_THROWS_WITH(tsv("a.\tb\nc\td\nalone\n"), says(".tsv:3", "1 column"));
  CHECK_THROWS_WITH(tsv("a.\tb\n\td\n"), says(".tsv:2", "column 1 is empty"));
  CHECK_THROWS_WITH(tsv("a.\tb\nc\t\n"), says(".tsv:2", "column 2 is empty"));
  CHECK_THROWS_WITH(csv("\"a\nb\",c\n\"open,d\n"), says(".CSV:3", "never closed"));
  CHECK_THROWS_WITH(csv("\"Look\" she said,x\n"), says(".CSV:1", "--quotes keep"));
  CHECK_THROWS_WITH(tsv("\n \n"), says(".tsv", "empty"));
}

TEST_CASE("any sentences survive being written as CSV and read back") {
  std::mt19937 random(1);
  const auto quoted = [](const std::string& text) {
    std::string cell = "\"";
    for (const char byte : text) cell.append(byte == '"' ? 2 : 1, byte);
    return cell + '"';
  };
  for (int round = 0; round < 200; ++round) {
    const std::vector<std::string> pieces = {"a", "\"", ",", ";", "猫", "b c", "'", "\\", "#"};
    const std::string delimiter(1, ",;\t"[round % 3]);
    Pairs pairs;
    std::string file;
    for (int row = 0; row < 3; ++row) {
      pairs.emplace_back(random_text(random, pieces) + ".", "." + random_text(random, pieces));
      file += quoted(pairs.back().first) + delimiter + quoted(pairs.back().second) + "\n";
    }
    REQUIRE(plain(parse_pairs(file, "file", {.delimiter = delimiter})) == pairs);
  }
}

TEST_CASE("parallel files are read line for line") {
  CHECK(parallel("Hi.\nGo, now!\n\n\n", "\uFEFFGrüß \tdich.\r\nGeh!") == clean);
  CHECK(parallel("Hi.\n\nGo, now!\n", "Grüß dich.\n \nGeh!\n") == clean);
  CHECK(parallel("en\nHi.\nGo, now!\n", "de\nGrüß dich.\nGeh!\n", {.skip = 1}) == clean);
  CHECK(parallel("a\u2028b\n", "c\n").size() == 1);
  CHECK_THROWS_WITH(parallel("a\nb\nc\n", "a\nb\n"), says(".en: has 3 lines", ".de has 2"));
  CHECK_THROWS_WITH(parallel("a\n\nb\n", "a\nb\n"), says(".de has 2", ".en:2 is blank"));
  CHECK_THROWS_WITH(parallel("a\nb\nc\n", "a\n\nc\n"), says(".de:2", "blank"));
  CHECK_THROWS_WITH(parallel("a", "b", {.columns = "1,2"}), says("--columns", "--pairs"));
}

TEST_CASE("the summary shows the count and the first pair, safely") {
  CHECK(describe_pairs(parse_pairs("\na\x1B[2J\tb\nc\td\n", "file")) ==
        "Read 2 pairs; the first, at line 2: \"a\\x1b[2J\" → \"b\"");
}

TEST_CASE("a whole text keeps its spaces and blank lines") {
  const ScratchFile file("\uFEFF A\u030A  b\r\n\r\n\tc");
  CHECK(read_text(file.path) == " Å  b\n\n\tc");
  CHECK(read_sentences(file.path) == std::vector<std::string>{"Å b", "c"});
  CHECK(clean_sentence("e\uFEFF\u0301", "text") == "é");
  std::string long_text;
  for (int i = 0; i < 5000; ++i) long_text += "猫🙂a";
  CHECK(read_text(ScratchFile(long_text).path) == long_text);
}

TEST_CASE("input past a limit is refused, and input at it is not") {
  const std::string longest(max_line_bytes, 'a');
  CHECK(read_sentences(ScratchFile(longest).path)[0] == longest);
  CHECK_THROWS_WITH(read_sentences(ScratchFile("a\nb" + longest).path), says(":2", "limit"));
  CHECK_THROWS_WITH(csv("a" + std::string(max_line_bytes + 1, ',')), says(":1", "limit"));
  CHECK_THROWS_WITH(parse_pairs(std::string(max_lines + 1, '\n'), "file"), says("file", "lines"));
  std::string accents = "a";
  for (int i = 0; i < 501; ++i) accents += "\u0301\u0323";
  CHECK_THROWS_WITH(read_text(ScratchFile(accents).path), says(".txt", "1000 accents"));

  const ScratchFile huge("");
  REQUIRE(truncate(huge.path.c_str(), max_text_file_bytes + 1) == 0);
  CHECK_THROWS_WITH(read_text(huge.path), says(".txt", "512 MiB"));
  CHECK_THROWS_WITH(read_text("no/such.txt"), says("no/such.txt", "No such file"));
  CHECK_THROWS_WITH(read_text(GRADUS_FIXTURES), says("fixtures", "directory"));
}

TEST_CASE("standard input gives each line as it was typed") {
  std::string bytes = "\uFEFF a  b \r\n\r\xFF\rlast";
  std::FILE* input = fmemopen(bytes.data(), bytes.size(), "r");
  CHECK(read_input_line(1, input) == " a  b ");
  CHECK(read_input_line(2, input) == "");
  CHECK_THROWS_WITH(read_input_line(3, input), says("standard input:3", "not UTF-8"));
  CHECK(read_input_line(4, input) == "last");
  CHECK_FALSE(read_input_line(5, input).has_value());
  std::fclose(input);
}

TEST_CASE("printable text cannot command a terminal") {
  CHECK(printable("a\x1B]0;b\x07\r\n\u009B\xFF 猫") == "a\\x1b]0;b\\x07\\r\\n\\x9b\\xff 猫");
  CHECK(printable("\xED\xA0\x80\xF4\x90\x80\x80") == "\\xed\\xa0\\x80\\xf4\\x90\\x80\\x80");
  CHECK(printable("\U0001FAE9\U000E0FFF") == "\U0001FAE9\U000E0FFF");  // new, and not yet assigned
  CHECK(printable(std::string{'\xE2', '\x80', '\xAE'}) == "\\u202e");
  CHECK(printable_lines("a\n\tb\0"s) == "a\n\tb\\x00");
  CHECK(excerpt("猫猫猫", 2) == "\"猫猫…\"");
  CHECK(terminal::width("a猫🙂e\u0301") == 6);
}
