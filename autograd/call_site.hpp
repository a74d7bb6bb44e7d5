// How errors and graph nodes know your file and line. Ops and layers end with the parameter
// `Caller = {}`, which you never pass: a default argument is built where the call is written, so it
// can note that place for as long as the call lasts. The debugger kit steps over this file.
#pragma once

#include <string>

#include "autograd/format.hpp"

namespace gradus {

struct SourceLine {
  const char* file = nullptr;
  int line = 0;
};
std::string to_string(const SourceLine& place);  // "my_model.cpp:41"

struct Calls {
  SourceLine latest;  // the innermost call of an op or a layer, perhaps inside the library
  SourceLine yours;   // the innermost one outside the library
};
extern constinit thread_local Calls current_calls;

#ifdef GRADUS_LIBRARY
constexpr bool compiling_library = true;
#else
constexpr bool compiling_library = false;
#endif

class CallSite {
 public:
  CallSite(const char* file = __builtin_FILE(), int line = __builtin_LINE(),
           bool in_library = compiling_library)
      : outer_(current_calls) {
    current_calls.latest = {file, line};
    if (!in_library) current_calls.yours = {file, line};
  }
  ~CallSite() { current_calls = outer_; }
  CallSite(const CallSite&) = delete;
  CallSite& operator=(const CallSite&) = delete;

 private:
  Calls outer_;
};

using Caller = const CallSite&;

// For record(). In an op of yours it notes that line. The library's ops have noted their caller's.
struct CallSiteIfYours : CallSite {
  CallSiteIfYours(const char* file = __builtin_FILE(), int line = __builtin_LINE(),
                  bool in_library = compiling_library)
      : CallSite(in_library ? current_calls.latest.file : file,
                 in_library ? current_calls.latest.line : line, in_library) {}
};
using YourLine = const CallSiteIfYours&;

}  // namespace gradus

template <>
struct fmt::formatter<gradus::SourceLine> : gradus::FormatWithToString {};
