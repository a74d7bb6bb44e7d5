#include <sys/resource.h>

#include <cmath>
#include <csignal>
#include <cstring>

#include "nn/files/tensor_file.hpp"
#include "tests/scratch_folder.hpp"
#include "tests/test.hpp"
#include "transformer/model.hpp"

using namespace gradus;

namespace {

std::string file_bytes(const std::string& header, const std::string& data) {
  const std::uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), 8) + header + data;
}

template <class T>
std::string raw(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class T>
std::vector<double> read_as(const std::string& type, const std::vector<T>& values) {
  const ScratchFolder folder;
  const std::string header =
      fmt::format(R"({{"x":{{"dtype":"{}","shape":[{}],"data_offsets":[0,{}]}}}})", type,
                  values.size(), raw(values).size());
  return TensorFile(folder.write("x", file_bytes(header, raw(values)))).map("x").values();
}

std::vector<std::vector<double>> weights_of(const Module& module) {
  std::vector<std::vector<double>> all;
  for (const Tensor& parameter : module.parameters()) all.push_back(parameter.values());
  return all;
}

}  // namespace

TEST_CASE("tensors of any type, shape and layout come back as they were saved") {
  const ScratchFolder folder;
  Random random(GENERATE(1, 2, 3, 4, 5));
  NamedTensors saved;
  for (int i = 0; i < 12; ++i) {
    Shape shape;
    for (Index axes = random.integer(4); axes > 0; --axes) shape.push_back(random.integer(4));
    Tensor x = i % 3 == 0 ? randint(100, shape) : randn(shape, i % 3 == 1 ? float32 : float64);
    if (x.rank() > 1) x = transpose(x);
    if (x.rank() > 0 && x.size(0) > 1) x = slice(x, 0, 1, x.size(0));
    saved.emplace_back(fmt::format("größe.{}", i), x);
  }
  save_tensors(saved, folder / "x", {{"note", "kept"}});
  const TensorFile file(folder / "x");
  CHECK(file.metadata().at("note") == "kept");
  CHECK(load_tensors(folder / "x").size() == saved.size());
  for (const auto& [name, x] : saved) {
    for (const Tensor& loaded : {file.read(name), file.map(name)}) {
      CHECK(loaded.shape() == x.shape());
      CHECK(loaded.dtype() == x.dtype());
      CHECK(loaded.values() == x.values());
    }
  }
}

TEST_CASE("narrow floats and whole numbers of every width are converted exactly") {
  using Halves = std::vector<std::uint16_t>;
  CHECK(read_as("F16", Halves{0, 0x3c00, 0xc100, 0x7bff, 0x0001, 0xfc00}) ==
        std::vector<double>{0, 1, -2.5, 65504, 0x1p-24, -INFINITY});
  CHECK(std::isnan(read_as("F16", Halves{0x7e00})[0]));
  CHECK(read_as("BF16", Halves{0x3f80, 0xc020}) == std::vector<double>{1, -2.5});
  CHECK(read_as<std::uint8_t>("F8_E5M2", {0x3c, 0xfb}) == std::vector<double>{1, -57344});
  CHECK(read_as<std::uint8_t>("F8_E4M3", {0x38, 0xfe, 0x01}) ==
        std::vector<double>{1, -448, 0x1p-9});
  CHECK(read_as<std::int8_t>("I8", {-3}) == std::vector<double>{-3});
  CHECK(read_as<std::uint8_t>("U8", {200}) == std::vector<double>{200});
  CHECK(read_as<std::int64_t>("I64", {-7, 9}) == std::vector<double>{-7, 9});
  CHECK_THROWS_WITH(read_as<std::int64_t>("I64", {1LL << 31}), ContainsSubstring("fit int32"));
  CHECK_THROWS_WITH(read_as<std::uint8_t>("F8_E8M0", {1}), ContainsSubstring("F8_E8M0"));
}

TEST_CASE("a tensor of a type that we cannot read does not keep us from the others") {
  const ScratchFolder folder;
  for (const auto& [type, count] : {std::pair{"F4", 24},
                                    {"F6_E2M3", 16},
                                    {"F6_E3M2", 16},
                                    {"F8_E4M3FNUZ", 12},
                                    {"F8_E5M2FNUZ", 12}}) {
    const std::string header =
        fmt::format(R"({{"odd":{{"dtype":"{}","shape":[{}],"data_offsets":[0,12]}},)"
                    R"("x":{{"dtype":"F32","shape":[],"data_offsets":[12,16]}}}})",
                    type, count);
    const TensorFile file(folder.write("x", file_bytes(header, raw<float>({0, 0, 0, 7}))));
    CHECK(file.read("x").item() == 7);
    CHECK_THROWS_WITH(file.read("odd"), ContainsSubstring(type));
  }
}

TEST_CASE("a private file stays private when it is saved again") {
  namespace fs = std::filesystem;
  const ScratchFolder folder;
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.write("x", "old"), owner_only);
  save_tensors({{"x", arange(3)}}, folder / "x");
  CHECK(fs::status(folder / "x").permissions() == owner_only);
}

TEST_CASE("a mapped tensor outlives its file's handle, and writing to it leaves the file alone") {
  const ScratchFolder folder;
  save_tensors({{"x", arange(5000)}}, folder / "x");
  const Tensor mapped = TensorFile(folder / "x").map("x");
  mapped.set({4999}, -1);
  CHECK(TensorFile(folder / "x").map("x").at({4999}) == 4999);
  save_tensors({{"x", zeros({1})}}, folder / "x");
  CHECK(mapped.at({2000}) == 2000);
}

TEST_CASE("tied weights are stored once and are still tied after loading") {
  const ScratchFolder folder;
  const ModelConfig config{.vocabulary = 7, .d_model = 4, .tie_weights = true};
  const Transformer saved(config);
  const Transformer loaded(config);
  save_weights(saved, folder / "x");
  load_weights(loaded, folder / "x");
  CHECK(weights_of(loaded) == weights_of(saved));
  CHECK(loaded.output.weight.is(loaded.source_embedding.tokens.weight));
  CHECK_FALSE(TensorFile(folder / "x").entries().contains("output.weight"));
}

TEST_CASE("weights that do not fit change nothing, and the error names the tensor") {
  const ScratchFolder folder;
  const Linear layer(2, 3);
  const auto before = weights_of(layer);
  const auto refused = [&](NamedTensors tensors, const std::string& message) {
    tensors.emplace_back("weight", ones({2, 3}));
    save_tensors(tensors, folder / "x");
    CHECK_THROWS_WITH(load_weights(layer, folder / "x"), ContainsSubstring(message));
    CHECK(weights_of(layer) == before);
  };
  refused({}, "has no tensor bias");
  refused({{"bias", ones({1})}}, "bias is [1] in the file, but [3] in the model");
  refused({{"bias", ones({3}, int32)}}, "bias is I32 in the file");
  refused({{"bias", ones({3})}, {"gain", ones({3})}}, "no place for gain");
}

TEST_CASE("a header that breaks the format is refused with the reason") {
  const auto refused = [](const std::string& header, Index bytes, const std::string& message) {
    CHECK_THROWS_WITH(parse_header(header, bytes, "file"), ContainsSubstring(message));
  };
  const auto x = [](const std::string& shape, const std::string& offsets) {
    return R"("x":{"dtype":"F32","shape":)" + shape + R"(,"data_offsets":)" + offsets + "}";
  };
  const std::string good = x("[1]", "[0,4]");
  CHECK(parse_header("{" + good + R"(,"__metadata__":null}  )", 4, "").entries.size() == 1);
  CHECK(parse_header(" \n{" + good + "}", 4, "").entries.size() == 1);
  refused(" []", 0, "not a safetensors file");
  refused(R"({"x":{"dtype":"F4","shape":[3],"data_offsets":[0,1]}})", 1, "middle of a byte");
  refused("{" + good, 4, "not JSON");
  refused("{" + good + "}", 3, "cut short");
  refused("{" + good + "}", 5, "too long");
  refused("{" + good + "," + good + "}", 4, "x is listed twice");
  refused("{" + good + ",\"y" + good.substr(2) + "}", 4, "overlap");
  refused("{" + x("[1]", "[4,8]") + "}", 8, "gap");
  refused("{" + x("[2]", "[0,4]") + "}", 4, "which is 8 bytes");
  refused("{" + x("[-1]", "[4,0]") + "}", 4, "impossible number");
  refused("{" + x("[0,4294967296,4294967296]", "[0,0]") + "}", 0, "impossibly large");
  refused("{" + x("[1,1,1,1,1,1,1,1,1]", "[0,4]") + "}", 4, "more than 8");
  refused(R"({"x":{"dtype":"F31","shape":[],"data_offsets":[0,4]}})", 4, "unknown type F31");
  refused(R"({"__metadata__":{"a":1}})", 0, "only strings");
  refused(R"({"x":{"shape":)" + std::string(100000, '['), 0, "nested too deeply");
  refused(R"({"\u001b[2J":3})", 0, "\\x1b[2J is not described");
}

TEST_CASE("a file cut short at any byte is refused") {
  const ScratchFolder folder;
  save_tensors({{"x", arange(3)}}, folder / "x");
  const std::string whole = folder.read("x");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CHECK_THROWS_WITH(load_tensors(folder.write("cut", whole.substr(0, size))),
                      ContainsSubstring("cut short"));
  }
  CHECK_THROWS_WITH(load_tensors(folder.write("x", "version https://git-lfs")),
                    ContainsSubstring("not a safetensors file"));
}

TEST_CASE("a save that runs out of room leaves the old file, and nothing else") {
  const ScratchFolder folder;
  save_tensors({{"x", arange(3)}}, folder / "x");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{1000, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  std::string message;
  try {
    save_tensors({{"x", arange(3000)}}, folder / "x");
  } catch (const Error& error) {
    message = error.summary;
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  CHECK_THAT(message, ContainsSubstring("cannot be written"));
  CHECK(load_tensors(folder / "x")[0].second.values() == std::vector<double>{0, 1, 2});
  CHECK(std::distance(std::filesystem::directory_iterator(folder / ""), {}) == 1);
}
