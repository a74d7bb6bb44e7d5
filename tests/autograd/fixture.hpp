// Reads what tests/fixtures/make_pytorch.py wrote.
#pragma once

#include <fstream>
#include <map>
#include <string>

#include "tests/autograd/helpers.hpp"

namespace gradus {

inline std::map<std::string, Tensor> pytorch_fixture(const std::string& file_name) {
  std::ifstream file(GRADUS_FIXTURES "/pytorch/" + file_name + ".txt");
  std::map<std::string, Tensor> tensors;
  std::string name;
  for (int rank = 0; file >> name >> rank;) {
    Shape shape;
    for (Index size = 0; shape.rank() < rank && file >> size;) shape.push_back(size);
    Values values(shape.count());
    for (double& value : values) file >> value;
    REQUIRE(file.good());
    tensors[name] = tensor(values, shape, float64);
  }
  REQUIRE(!tensors.empty());
  return tensors;
}

}  // namespace gradus
