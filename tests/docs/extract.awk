# Joins the C++ blocks of Markdown pages into the source file `output`. Each page gets a namespace,
# and errors point at the page's own lines.
#
#   ```cpp with `int main(`   a whole program
#   ```cpp without            statements, which go into a function of their own
#   ```cpp declarations       functions, types and variables that the page's later blocks may use

FNR == 1 { page++ }

/^ *```(cpp|c\+\+)/ {
  inside = 1
  kind = $2 == "declarations" ? "declarations" : "statements"
  block = "#line " (FNR + 1) " \"" FILENAME "\"\n"
  next
}

inside && /^ *```/ {
  inside = 0
  name = "line_" FNR
  if (kind == "program") block = "namespace " name " {\n" block "}\n"
  if (kind == "statements") block = "void " name "() {\n" block "}\n"
  if (kind != "program") block = "using namespace gradus;\n" block
  code = code "namespace page_" page (kind == "program" ? "_programs" : "") " {\n" block "}\n"
}

inside {
  if (/^ *#include/) {
    includes = includes $0 "\n"
    $0 = ""
  }
  if (sub(/int main\(/, "auto main(")) kind = "program" # only the real main may omit its return
  block = block $0 "\n"
}

END { printf "#include \"transformer/transformer.hpp\"\n%s%s", includes, code >output }
