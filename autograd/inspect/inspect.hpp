// Every tool for looking inside a computation. docs/inspecting.md shows what each one prints.
// transformer/inspect/inspect.hpp adds those that need a model.
#pragma once

#include "autograd/autograd.hpp"
#include "autograd/inspect/backward_stepper.hpp"
#include "autograd/inspect/graph_picture.hpp"
#include "autograd/inspect/heat_map.hpp"
#include "autograd/inspect/nan_finder.hpp"
#include "autograd/inspect/plot.hpp"
#include "autograd/inspect/profiler.hpp"
#include "autograd/inspect/recorder.hpp"
#include "autograd/inspect/shape_trace.hpp"
