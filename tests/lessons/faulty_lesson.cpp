// A lesson with whichever fault the environment variable FAULT names, to test the lessons' checks.
#include <cstdlib>

#include "tutorials/kit/lesson.hpp"

using namespace lesson;

int main() {
  const std::string fault = std::getenv("FAULT") ? std::getenv("FAULT") : "";
  title("A lesson");
  if (fault == "skip") return skip("It needs a download.");
  claim(near(fault == "claim" ? 44 : 45, 45) && below(fault == "nan" ? NAN : 0, 1), "It is 45.");
  draw(gradus::terminal::repeat("─", fault == "width" ? 101 : 100));
  say("Call {}().", fault == "function" ? "sofmax" : "softmax");
  return finish({.read = fault == "file" ? "nn/layer.cpp." : "nn/layers.cpp.",
                 .breakpoint = fault == "breakpoint" ? "gradus::sofmax" : "gradus::softmax"});
}
