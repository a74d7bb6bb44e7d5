// Where each of our parameters is in a published model's file, and in what arrangement.
#pragma once

#include <string>

#include "nn/files/tensor_file.hpp"

namespace gradus {

// Points every parameter of `model` at its numbers in the file. `model_type` is as in
// pretrained.hpp. A tensor that is missing, misshapen or left over is an error.
void adopt_weights(const Module& model, const std::string& model_type, const TensorFile& file);

}  // namespace gradus
