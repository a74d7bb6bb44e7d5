// Compiled once and shared by all lessons, so that an edited lesson rebuilds in a moment.
#pragma once

#include <algorithm>
#include <functional>
#include <map>

#include "nn/nn.hpp"
#include "transformer/transformer.hpp"
#include "tutorials/kit/lesson.hpp"
