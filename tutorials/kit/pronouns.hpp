// The sentences of lesson 10, as ids: "the king the nun and the menu where is she". The answer is
// the place of the noun that the pronoun means.
#pragma once

#include <string>
#include <vector>

#include "tutorials/kit/lesson.hpp"

namespace lesson {

using Words = std::vector<std::string>;

// Each place has three nouns: a he, a she and an it, in that order.
const Words places = {"palace", "abbey", "theatre", "cafe"};
const Words vocabulary = {"king",    "queen", "crown",  "monk",     "nun",  "altar", "actor",
                          "actress", "stage", "waiter", "waitress", "menu", "he",    "she",
                          "it",      "the",   "and",    "where",    "is"};
enum Id { king = 0, nun = 4, menu = 11, he = 12, she, it, the, and_, where_, is };
constexpr gradus::Index length = 10;  // of every sentence

inline std::vector<int> sentence(const std::vector<int>& nouns, int pronoun) {
  return {the, nouns[0], the, nouns[1], and_, the, nouns[2], where_, is, pronoun};
}

struct Examples {
  gradus::Tensor sentences;  // [count, length]
  gradus::Tensor nouns;      // [count, 1]: the one that the pronoun means
  gradus::Tensor answers;    // [count]: its place
};

inline Examples random_examples(gradus::Index count, gradus::Random& random) {
  std::vector<int> ids;
  std::vector<int> meant;
  std::vector<int> answers;
  for (gradus::Index i = 0; i < count; ++i) {
    std::vector<int> place = {0, 1, 2, 3};
    random.shuffle(place);
    std::vector<int> nouns = {3 * place[0], 3 * place[1] + 1, 3 * place[2] + 2};
    random.shuffle(nouns);
    const int kind = random.integer(3);
    for (const int id : sentence(nouns, he + kind)) ids.push_back(id);
    meant.push_back(3 * place[kind] + kind);
    answers.push_back(place[kind]);
  }
  return {gradus::token_ids(ids, {count, length}), gradus::token_ids(meant, {count, 1}),
          gradus::token_ids(answers, {count})};
}

}  // namespace lesson
