// `gradus train translate`: the transformer on real sentences. docs/translation.md explains the
// defaults.
#include <algorithm>

#include "cli/console/messages.hpp"
#include "cli/folder/model_folder.hpp"
#include "cli/tasks/decoding.hpp"
#include "cli/tasks/pair_files.hpp"
#include "cli/tasks/tasks.hpp"
#include "cli/tasks/training_options.hpp"
#include "text/bleu.hpp"
#include "transformer/training/length_batches.hpp"
#include "transformer/training/metrics.hpp"

namespace gradus {
namespace {

const Option tokenize_option = {"--tokenize", "NAME",
                                "BLEU's words: 13a (the default), none, zh (Chinese) or char"};

const Arguments greedily{{{"--beam", "1"}}};  // quick enough to validate with

std::string chosen_bleu_words(const Arguments& arguments) {
  return arguments.choice("--tokenize", {"13a", "none", "zh", "char"});
}

std::vector<std::string> translations(const Model& model, Answerer answerer,
                                      const std::vector<Example>& examples) {
  std::vector<Tokens> sources;
  for (const Example& example : examples) sources.push_back(example.source);
  std::vector<std::string> texts;
  for (const Tokens& answer : answerer(sources)) texts.push_back(model.decode(answer));
  return texts;
}

Scores measure_translator(const Model& model, const Answerer& answerer, const Corpus& corpus,
                          const std::string& bleu_words) {
  const std::vector<Example> examples = corpus.examples(model);
  const std::vector<std::string> answers = translations(model, answerer, examples);
  std::vector<std::string> references;
  double right = 0;
  for (std::size_t i = 0; i < answers.size(); ++i) {
    references.push_back(corpus.pairs[i].target);
    right += answers[i] == references[i] ? 1 : 0;
  }
  return {{"loss", mean_loss(*model.network, examples)},
          {"exact_match", right / std::ssize(answers)},
          {"bleu", corpus_bleu(answers, references, bleu_words).score}};
}

Scores evaluate_translator(const Model& model, const Arguments& arguments) {
  const Answerer answerer(model, arguments);
  const std::string bleu_words = chosen_bleu_words(arguments);
  const Corpus corpus = read_corpus(arguments);
  note(describe_pairs(corpus.pairs));
  Scores scores = measure_translator(model, answerer, corpus, bleu_words);
  scores.insert(scores.begin(), {"examples", static_cast<double>(corpus.pairs.size())});
  return scores;
}

// A few pairs from all over the corpus, each with the model's translation.
std::string sample_translations(const Model& model, const Corpus& corpus, std::size_t count) {
  Corpus few;
  count = std::min(count, corpus.pairs.size());
  for (std::size_t i = 0; i < count; ++i) {
    few.pairs.push_back(corpus.pairs[corpus.pairs.size() * (2 * i + 1) / (2 * count)]);
  }
  const auto answers = translations(model, Answerer(model, greedily), few.examples(model));
  std::string lines;
  for (std::size_t i = 0; i < count; ++i) {
    lines += fmt::format("{}  source  {}\n  model   {}\n  target  {}", i == 0 ? "" : "\n\n",
                         printable(few.pairs[i].source), printable(answers[i]),
                         printable(few.pairs[i].target));
  }
  return lines;
}

// One tokenizer for both languages, so that a name is spelt with the same tokens on both sides.
// A token has to come up often to be learned, so less text gets fewer of them.
Tokenizer shared_tokenizer(const Corpus& corpus, const Arguments& arguments) {
  std::vector<std::string> texts;
  Index bytes = 0;
  for (const SentencePair& pair : corpus.pairs) {
    texts.insert(texts.end(), {pair.source, pair.target});
    bytes += std::ssize(pair.source) + std::ssize(pair.target);
  }
  const bool is_bpe = arguments.text("--tokenizer", "bpe") == "bpe";
  const auto suitable =
      static_cast<int>(is_bpe ? std::min<Index>(300 + bytes / 200, 8000) : 16'000);
  return chosen_tokenizer(arguments, texts, {"bpe", "words", "characters"},
                          {.vocabulary_size = suitable});
}

struct TranslationDefaults {
  ModelConfig config;
  Index batch_size;
  TrainingOptions recipe;
  Index epochs = 15;
};

TranslationDefaults translation_defaults(Index pairs, Index vocabulary) {
  const bool small = pairs < 10'000;
  const Index layers = small ? 2 : 3;
  return {.config = {.vocabulary = vocabulary,
                     .d_model = small ? 128 : 256,
                     .heads = 4,
                     .d_ff = small ? 256 : 512,
                     .encoder_layers = layers,
                     .decoder_layers = layers,
                     .dropout = small || pairs > 100'000 ? 0.1 : 0.2,
                     .pre_norm = true,
                     .tie_weights = true},
          .batch_size = small ? 32 : 64,
          .recipe = {.learning_rate = 2e-3,
                     .warmup_steps = 500,
                     .label_smoothing = 0.1,
                     .weight_decay = 0.15}};
}

// The classic recurrent model is one layer deep, with one head of attention.
TranslationDefaults for_recurrent_model(TranslationDefaults defaults) {
  defaults.config.encoder_layers = defaults.config.decoder_layers = 1;
  defaults.config.heads = 1;
  defaults.recipe.learning_rate = 4e-3;
  defaults.epochs = 6;
  return defaults;
}

// The usual number of passes; but more over little data, up to 1,500 steps, and fewer over much,
// down to 50,000.
Index suitable_epochs(Index steps_per_epoch, Index usual) {
  const Index fewest = std::min<Index>(1500 / steps_per_epoch, 200);
  return std::max(fewest, std::clamp<Index>(50'000 / steps_per_epoch, 1, usual));
}

Training prepare_translation(const Arguments& arguments) {
  if (arguments.has("--epochs") && arguments.has("--steps")) {
    fail("--epochs", "cannot be combined with --steps", "each says how long to train");
  }
  const std::string bleu_words = chosen_bleu_words(arguments);
  Corpus corpus = read_corpus(arguments);
  note(describe_pairs(corpus.pairs));
  const Corpus validation = validation_corpus(arguments, corpus);

  Training training;
  ModelDescription& description = training.model;
  description.task = "translate";
  description.architecture = chosen_architecture(arguments);
  description.tokenizer = shared_tokenizer(corpus, arguments);
  TranslationDefaults defaults =
      translation_defaults(std::ssize(corpus.pairs), description.tokenizer->size());
  if (description.is_recurrent()) defaults = for_recurrent_model(defaults);
  description.config = chosen_sizes(arguments, defaults.config);

  std::vector<Example> examples = corpus.examples(description);
  validation.examples(description);  // to find a sentence that is too long now, and not in an hour
  for (const Example& example : examples) {
    description.longest_source = std::max(description.longest_source, Index(example.source.size()));
    description.longest_target = std::max(description.longest_target, Index(example.target.size()));
  }
  for (const Corpus* part : {&std::as_const(corpus), &validation}) {
    for (const SentencePair& pair : part->pairs) {
      training.data = fingerprint(pair.target, fingerprint(pair.source, training.data));
    }
  }

  LengthBatches batches(std::move(examples), chosen_batch_size(arguments, defaults.batch_size),
                        arguments.seed());
  const Index epoch = batches.steps_per_pass();
  defaults.recipe.steps =
      epoch * arguments.integer("--epochs", suitable_epochs(epoch, defaults.epochs), 1, 10'000);
  training.options = chosen_recipe(arguments, defaults.recipe);
  training.batches = std::move(batches);
  note(fmt::format("{} tokens in the vocabulary; {} steps to an epoch, and {:.4g} epochs",
                   with_commas(description.config.vocabulary), with_commas(epoch),
                   static_cast<double>(training.options.steps) / epoch));

  // After each epoch, unless epochs are very short or very long.
  training.validate_every = std::min<Index>(epoch * (99 / epoch + 1), 2000);
  training.validate = [=](const Model& model) {
    return measure_translator(model, Answerer(model, greedily), validation, bleu_words);
  };
  training.samples = [=](const Model& model) { return sample_translations(model, validation, 1); };
  training.show_result = [=](const Model& model) {
    fmt::print("\n{}\n", sample_translations(model, validation, 3));
  };
  training.example_input = validation.pairs.front().source;
  return training;
}

}  // namespace

TaskKind translate_task() {
  const Options own = {
      tokenize_option,
      {"--tokenizer", "NAME", "bpe (pieces of words, the default), words or characters"},
      {"--vocabulary", "N", "The most tokens in it (default for bpe: up to 8,000)"},
      architecture_option()};
  const Options epochs = {
      {"--epochs", "N", "Passes over the data (default: about 15; 6 if recurrent)"}};
  return {.name = "translate",
          .summary = "Learn to translate from your sentences; the defaults suit their number",
          .examples =
              "  gradus train translate --pairs deu.txt --out runs/en-de\n"
              "  gradus train translate --pairs words.csv --columns German,English --epochs 50\n"
              "  gradus train translate --source train.de --target train.en \\\n"
              "      --valid-source val.de --valid-target val.en --d-model 128 --layers 2",
          .train_options = corpus_options() + validation_options() + own + size_options() + epochs +
                           recipe_options(),
          .prepare = prepare_translation,
          .predict_options = decoding_options(),
          .predict = predict_lines,
          .evaluate_options = corpus_options() + Options{tokenize_option} + decoding_options(),
          .evaluate = evaluate_translator};
}

}  // namespace gradus
