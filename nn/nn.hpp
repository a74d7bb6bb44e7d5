// Layers, losses and optimizers, and the engine under them. To read it, start at module.hpp.
#pragma once

#include "autograd/autograd.hpp"
#include "nn/initialize.hpp"
#include "nn/layers.hpp"
#include "nn/losses.hpp"
#include "nn/module.hpp"
#include "nn/optimizers.hpp"
#include "nn/recurrent.hpp"
#include "nn/safetensors.hpp"
#include "nn/schedules.hpp"
#include "nn/scope.hpp"
