// Optimizers turn gradients into better parameters. One step of training is:
//
//   optimizer.zero_grad();  loss.backward();  optimizer.step();
#pragma once

#include <vector>

#include "nn/module.hpp"

namespace gradus {

class Optimizer {
 public:
  Optimizer(std::vector<Tensor> parameters, double learning_rate);
  virtual ~Optimizer() = default;

  void zero_grad() const;
  void step(Caller = {});  // updates each parameter that has a gradient

  // The tensors in which it remembers earlier steps. Save and restore them to resume a run.
  virtual NamedTensors state() const { return {}; }

  std::vector<Tensor> parameters;
  double learning_rate;  // a schedule may change it between steps

 private:
  // Updates parameters[i]. Different parameters may be updated on different threads.
  virtual void update(std::size_t i) = 0;
};

struct SgdOptions {
  double learning_rate = 0.01;
  double momentum = 0;  // how much of the last step's velocity carries over; 0.9 is usual
};

// Gradient descent: a small step downhill.
class SGD : public Optimizer {
 public:
  explicit SGD(std::vector<Tensor> parameters, SgdOptions options = {}, Caller = {});
  NamedTensors state() const override;

 private:
  void update(std::size_t i) override;

  double momentum_;
  std::vector<Tensor> velocities_;
};

struct AdamOptions {
  double learning_rate = 0.001;
  double beta1 = 0.9;    // how slowly the gradient's running mean forgets
  double beta2 = 0.999;  // the same for the running mean of its square
  double epsilon = 1e-8;
  double weight_decay = 0;  // see AdamW
};

// Adam steps by mean(gradient) / (√mean(gradient²) + epsilon). That ratio is near ±1 whatever the
// gradient's size, so every weight moves at about the learning rate.
class Adam : public Optimizer {
 public:
  explicit Adam(std::vector<Tensor> parameters, AdamOptions options = {}, Caller = {});
  NamedTensors state() const override;

 private:
  void update(std::size_t i) override;

  struct History {
    Tensor steps, mean, mean_square;
  };
  AdamOptions options_;
  std::vector<History> histories_;
};

struct AdamWOptions {
  double learning_rate = 0.001;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double weight_decay = 0.01;
};

// AdamW is Adam with a weight_decay above 0: each step also shrinks every matrix by the fraction
// learning_rate·weight_decay. Biases and gains are left alone.
struct AdamW : Adam {
  explicit AdamW(std::vector<Tensor> parameters, AdamWOptions options = {}, Caller = {});
};

// If the gradients, taken as one long vector, are longer than `max_norm`, scales them down to it,
// so that one odd batch cannot wreck the model. Returns the length that they had.
double clip_grad_norm(const std::vector<Tensor>& parameters, double max_norm, Caller = {});

}  // namespace gradus
