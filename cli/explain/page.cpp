// Writes an Explanation as JSON into the page. page/data.js reads it back.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <numeric>

#include "autograd/inspect/terminal.hpp"
#include "cli/explain/explanation.hpp"

namespace gradus::explaining {

// page/page.html with its styles and scripts, cut where the data goes. See CMakeLists.txt.
extern const char* const page_before_data;
extern const char* const page_after_data;

namespace {

using Json = nlohmann::json;

// The float32 bytes of `values`, the lowest first, in base64.
std::string base64(const std::vector<double>& values) {
  constexpr std::string_view letters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  unsigned waiting = 0;  // its lowest `count` bits are still to be written
  int count = 0;
  for (const double value : values) {
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
    for (int shift = 0; shift < 32; shift += 8) {
      waiting = (waiting << 8) | ((bits >> shift) & 255);
      for (count += 8; count >= 6; count -= 6) text += letters[(waiting >> (count - 6)) & 63];
    }
  }
  if (count > 0) text += letters[(waiting << (6 - count)) & 63];
  return text;  // atob() needs no padding
}

Json json_of(const Tensor& tensor) {
  const std::vector<Index> shape(tensor.shape().begin(), tensor.shape().end());
  return {{"shape", shape}, {"base64", base64(tensor.values())}};
}

Json json_of(const Part& part) {
  const Tensor matrix = reshape(part.output, {-1, part.output.size(-1)});
  return {{"path", part.path}, {"output", json_of(matrix)}};
}

Json json_of(const Candidate& candidate) {
  return {{"id", candidate.id}, {"label", candidate.label}, {"logit", candidate.logit}};
}

template <class T>
Json json_of(const std::vector<T>& items);

Json json_of(const Layer& layer) {
  Json json = json_of(static_cast<const Part&>(layer));
  json["number"] = layer.number;
  json["blocks"] = json_of(layer.blocks);
  return json;
}

Json json_of(const Stack& stack) {
  return {{"name", stack.name},
          {"ids", stack.tokens},
          {"labels", stack.labels},
          {"given", stack.given},
          {"embedding", json_of(stack.embedding)},
          {"layers", json_of(stack.layers)}};
}

Json json_of(const Attention& attention) {
  Json json = {{"path", attention.path},
               {"kind", attention.kind},
               {"stack", attention.stack},
               {"layer", attention.layer},
               {"query_labels", attention.query_labels},
               {"key_labels", attention.key_labels},
               {"weights", json_of(attention.weights)},
               {"hidden", json_of(attention.hidden)}};
  for (const auto& [name, value] : attention.workings) json[name] = json_of(value);
  return json;
}

Json json_of(const Choice& choice) {
  return {{"position", choice.position},
          {"token", {{"id", choice.token.id}, {"label", choice.token.label}}},
          {"loss", choice.loss},
          {"candidates", json_of(choice.candidates)},
          {"normalisers", choice.normalisers},
          {"dependence", choice.dependence},
          {"gradient_sizes", choice.gradient_sizes}};
}

Json json_of(const Moment& moment) {
  return {{"step", moment.step}, {"answer", moment.answer}, {"weights", json_of(moment.weights)}};
}

template <class T>
Json json_of(const std::vector<T>& items) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(json_of(item));
  return list;
}

// As [step, loss] pairs that a log scale can show. A long run is averaged down to 1,000 points.
Json loss_curve(const std::vector<double>& losses) {
  const Index stride = (std::ssize(losses) + 999) / 1000;
  Json points = Json::array();
  for (Index begin = 0; begin < std::ssize(losses); begin += stride) {
    const Index end = std::min(begin + stride, std::ssize(losses));
    const double loss = std::accumulate(losses.begin() + begin, losses.begin() + end, 0.0) /
                        static_cast<double>(end - begin);
    if (std::isfinite(loss) && loss > 0) points.push_back({end, loss});
  }
  return points;
}

// JSON can spell < as \u003c, and then no token can end the <script> that holds it.
std::string safe_in_html(const std::string& json) {
  std::string safe;
  safe.reserve(json.size());
  for (const char letter : json) {
    if (letter == '<') {
      safe += "\\u003c";
    } else {
      safe += letter;
    }
  }
  return safe;
}

}  // namespace

void check_page_size(const Explanation& explanation, const ExplainOptions& options) {
  Index numbers = 0;
  for (const Attention& attention : explanation.attention) {
    numbers += attention.weights.numel() * (1 + std::ssize(options.snapshots));
    numbers += attention.hidden.numel();
    for (const auto& [name, value] : attention.workings) numbers += value.numel();
  }
  for (const Stack& stack : explanation.stacks) {
    for (const Part& part : stack.embedding) numbers += part.output.numel();
    for (const Layer& layer : stack.layers) {
      numbers += layer.output.numel() * (1 + std::ssize(layer.blocks));
    }
  }
  if (numbers <= max_page_numbers) return;
  fail("explain",
       fmt::format("the page would hold {:.1f} million numbers, and the limit is {} million",
                   static_cast<double>(numbers) / 1e6, max_page_numbers / 1'000'000),
       "give a shorter text, lower --max-tokens, or pick a few layers, as in --layers 0,5");
}

std::string html_page(const Explanation& explanation, const ExplainOptions& options) {
  Labels gradient_paths;
  for (const Part& part : explanation.waypoints) gradient_paths.push_back(part.path);
  const Focus& focus = explanation.focus;
  const Json data = {{"title", terminal::printable(options.title)},
                     {"kind", explanation.kind},
                     {"facts", explanation.facts},
                     {"vocabulary", explanation.vocabulary},
                     {"stacks", json_of(explanation.stacks)},
                     {"attention", json_of(explanation.attention)},
                     {"choices", json_of(explanation.choices)},
                     {"temperatures", temperatures()},
                     {"gradient_paths", gradient_paths},
                     {"loss_curve", loss_curve(options.losses)},
                     {"snapshots", json_of(explanation.moments)},
                     {"focus",
                      {{"attention", focus.attention},
                       {"head", focus.head},
                       {"query", focus.query},
                       {"choice", focus.choice}}}};
  return page_before_data + safe_in_html(data.dump()) + page_after_data;
}

}  // namespace gradus::explaining
