// The transformer, and every tool for looking inside it. docs/inspecting.md shows what each prints.
#pragma once

#include "autograd/inspect/inspect.hpp"
#include "transformer/inspect/check_up.hpp"
#include "transformer/transformer.hpp"
