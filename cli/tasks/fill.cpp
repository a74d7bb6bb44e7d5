// `gradus train fill`: a BERT learns to fill the gaps in your text. A published BERT is used
// through this task too. docs/family.md explains the defaults.
#include <algorithm>

#include "cli/console/messages.hpp"
#include "cli/folder/model_folder.hpp"
#include "cli/tasks/inputs.hpp"
#include "cli/tasks/plain_text.hpp"
#include "cli/tasks/training_options.hpp"
#include "text/files.hpp"
#include "transformer/family/bert.hpp"

namespace gradus {
namespace {

const std::string gap = "[MASK]";
constexpr Index most_held_out_lines = 2000;

// In our tokenizers and in BERT's, the mask is the last of the special tokens.
Masking masking_for(const ModelDescription& model) {
  const int mask = model.tokenizer->special().mask;
  return {.mask = mask,
          .vocabulary = model.config.vocabulary,
          .padding = model.config.padding,
          .first_word = mask + 1};
}

// Each line between a start and an end token. One that is too long becomes several.
std::vector<Tokens> pieces_of(const std::vector<std::string>& lines,
                              const ModelDescription& model) {
  const Index room = std::max<Index>(model.context_length - 2, 1);
  std::vector<Tokens> pieces;
  for (const std::string& line : lines) {
    const Tokens tokens = model.tokenizer->encode_literally(line);
    const Index length = std::ssize(tokens);
    const Index count = (length + room - 1) / room;
    for (Index i = 0; i < count; ++i) {
      pieces.push_back(model.framed(
          {tokens.begin() + length * i / count, tokens.begin() + length * (i + 1) / count}));
    }
  }
  return pieces;
}

// Takes the last ones out of `pieces`.
std::vector<Tokens> hold_out(std::vector<Tokens>& pieces) {
  const auto first = pieces.end() - held_out_count(std::ssize(pieces), most_held_out_lines);
  std::vector<Tokens> held_out(first, pieces.end());
  pieces.erase(first, pieces.end());
  return held_out;
}

struct Guess {
  std::string word;
  double probability;
};

// For each gap, the likeliest few words, the best first.
std::vector<std::vector<Guess>> guesses_for(const Model& model, const Tokens& tokens) {
  const Evaluating evaluating(*model.network);
  const Masking masking = masking_for(model);
  const Tensor ids = token_ids(tokens, {1, std::ssize(tokens)});
  const Tensor logits = select((*model.network)({}, ids), 0, 0);  // [length, vocabulary]
  const Index first = model.published ? 0 : masking.first_word;

  std::vector<std::vector<Guess>> all;
  for (Index position = 0; position < std::ssize(tokens); ++position) {
    if (tokens[position] != masking.mask) continue;
    const Tensor left = softmax(slice(select(logits, 0, position), 0, first, masking.vocabulary));
    check_score(max(left).item());
    all.emplace_back();
    for (Index rank = 0; rank < std::min<Index>(5, left.numel()); ++rank) {
      const int best = argmax(left).ids()[0];
      all.back().push_back({model.decode({static_cast<int>(first) + best}), left.at({best})});
      left.set({best}, -1);
    }
  }
  return all;
}

// The user's own text, with its capitals and spaces, and only the gaps changed.
std::string filled(std::string text, const std::vector<std::vector<Guess>>& guesses) {
  if (guesses.empty()) {
    fail(excerpt(text), "has no gap to fill", "write " + gap + " in place of a word");
  }
  std::size_t at = 0;
  for (const std::vector<Guess>& for_gap : guesses) {
    at = text.find(gap, at);
    if (at == std::string::npos) fail(excerpt(text), "marks a gap with something else than " + gap);
    std::string word = for_gap[0].word;
    if (word.size() > 2 && word.starts_with("##")) {  // WordPiece's sign for the end of a word
      word.erase(0, 2);
      if (at > 0 && text[at - 1] == ' ') text.erase(--at, 1);
    }
    text.replace(at, gap.size(), word);
    at += word.size();
  }
  return text;
}

void fill_texts(const Model& model, const Arguments& arguments) {
  std::vector<std::vector<Guess>> guesses;
  answer_each(model, arguments, [&](const InputLine& input) {
    guesses = guesses_for(model, input.tokens);
    print_now(printable(filled(input.text, guesses)));
  });
  if (!arguments.has("TEXT")) return;
  for (const std::vector<Guess>& for_gap : guesses) {
    std::string line = "  " + gap + ":";
    for (const auto& [word, probability] : for_gap) {
      line += fmt::format("  {} {:.1f}%", printable(word), 100 * probability);
    }
    note(line);
  }
}

Scores evaluate_filler(const Model& model, const Arguments& arguments) {
  std::vector<Tokens> pieces =
      pieces_of(read_sentences(text_file_path(arguments), arguments.text("--encoding")), model);
  if (arguments.has("--held-out")) pieces = hold_out(pieces);
  return measure_text(model, masked_batches(pieces, masking_for(model)), "gaps");
}

// A piece as text, with a gap in its middle.
std::string with_a_gap(const Tokens& piece, const ModelDescription& model) {
  Tokens gapped = piece;
  gapped[gapped.size() / 2] = model.tokenizer->special().mask;
  return model.decode(gapped);
}

Training prepare_filling(const Arguments& arguments) {
  const std::string path = text_file_path(arguments);
  const std::vector<std::string> lines = read_sentences(path, arguments.text("--encoding"));

  Training training;
  ModelDescription& description = training.model;
  description.task = "fill";
  description.architecture = "bert";
  description.tokenizer = chosen_tokenizer(arguments, lines, {"words", "characters"},
                                           {.vocabulary_size = 4000, .mask_token = true});
  ModelConfig config = bert_config(description.tokenizer->size(), 128, 4, 2);
  config.pre_norm = true;  // it trains faster than the original's post-norm
  description.config = chosen_sizes(arguments, config);
  description.context_length = arguments.integer("--context", 64, 3, max_context_length);
  for (const std::string& line : lines) training.data = fingerprint(line, training.data);

  std::vector<Tokens> pieces = pieces_of(lines, description);
  if (pieces.size() < 2) {
    fail(path, "needs at least two lines: one to train on, one to validate on");
  }
  const std::vector<Tokens> held_out = hold_out(pieces);
  for (const Tokens& piece : pieces) {
    description.longest_source = std::max<Index>(description.longest_source, std::ssize(piece));
  }
  note(fmt::format("Read {}: {} lines to train on, and the last {} to validate on; {} tokens known",
                   printable(path), with_commas(std::ssize(pieces)),
                   with_commas(std::ssize(held_out)), with_commas(description.config.vocabulary)));

  const Masking masking = masking_for(description);
  const Index batch_size = chosen_batch_size(arguments, 64);
  training.options = chosen_recipe(
      arguments, {.steps = 3000, .learning_rate = 3e-3, .warmup_steps = 300, .weight_decay = 0.1});
  training.batches = masked_task(pieces, masking, batch_size, arguments.seed());
  training.validate_every = std::clamp<Index>(std::ssize(pieces) / batch_size, 100, 500);
  training.validate = [batches = masked_batches(held_out, masking)](const Model& model) {
    return measure_text(model, batches);
  };
  training.example_input = with_a_gap(held_out[0], description);
  return training;
}

}  // namespace

TaskKind fill_task() {
  const Options own = {{"--tokenizer", "NAME", "words (the default) or characters"},
                       {"--vocabulary", "N", "The most words to know (default 4,000)"},
                       {"--context", "N", "The most tokens read at once (default 64)"}};
  return {.name = "fill",
          .summary = "Train a BERT to fill the gaps in sentences like yours",
          .examples =
              "  gradus train fill --text sentences.txt --out runs/fill\n"
              "  gradus predict runs/fill \"a man is riding a [MASK] .\"",
          .train_options = text_file_options() + own + size_options() + recipe_options(),
          .prepare = prepare_filling,
          .predict = fill_texts,
          .evaluate_options = measured_text_options(),
          .evaluate = evaluate_filler};
}

}  // namespace gradus
