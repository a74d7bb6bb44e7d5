// What the exercises and their checks share. A check goes from easy cases to hard ones, and ends
// the program at the first that fails. checks/02_my_broadcast_check.cpp shows it in use.
#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "transformer/transformer.hpp"
#include "tutorials/kit/lesson.hpp"

namespace exercise {

using gradus::Tensor;

// todo() stands in for a value that is yours to write. A program that reaches one says where, and
// ends.
struct Missing {
  operator double() const { return 0; }
  operator Tensor() const { return {}; }
  operator gradus::Members() const { return {}; }
};
Missing todo(const char* file = __builtin_FILE(), int line = __builtin_LINE());

// From ids [...] to [..., classes]: a 1 in each id's place, and 0 in the others.
Tensor one_hot(const Tensor& ids, gradus::Index classes);

// The rest is for checks. A `claim` is a sentence that is true of a right answer.

[[noreturn]] void reject(std::string_view claim, std::string_view advice);
void expect(bool holds, std::string_view claim, std::string_view advice = "");

// What a likely wrong answer gives, and what to tell a learner who gets that.
struct Mistake {
  Tensor result;
  std::string_view advice;
};
void expect_equal(const Tensor& yours, const Tensor& expected, std::string_view claim,
                  const std::vector<Mistake>& mistakes = {});

void expect_gradients(const gradus::GradcheckResult& result);

[[nodiscard]] int solved(std::string_view remark);  // what a check's main() returns

// Notes which ops run while it lives, to see whether an answer is the learner's own work.
class OpsUsed : gradus::Observer {
 public:
  void expect_none_of(const std::vector<std::string>& ops) const;
  void expect_all_of(const std::vector<std::string>& ops) const;

 private:
  void after_op(std::string_view op, std::span<const gradus::Input>, const Tensor&) override;

  mutable std::set<std::string> used_;
};

// x again, as the result of an op of this name, so that OpsUsed can see a part that was lent.
Tensor record_as(std::string_view op, const Tensor& x);

// For whole models. The sequences have one length, so that there is no padding.
constexpr gradus::ToyTask reversal{.kind = gradus::Toy::reverse, .min_length = 6, .max_length = 6};
void show_training(const gradus::SequenceModel& model, const std::vector<double>& losses);
void expect_same_in_training_and_use(const gradus::SequenceModel& model);
void expect_to_reverse(const gradus::SequenceModel& model);

}  // namespace exercise
