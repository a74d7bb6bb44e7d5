#include "nn/files/tensor_file.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <set>
#include <utility>

#include "autograd/inspect/terminal.hpp"

namespace gradus {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

// 1 bit of sign, 5 of exponent and 10 of fraction, moved to their places in a float32.
float from_float16(std::uint16_t bits) {
  const std::uint32_t moved = (bits & 0x7fffU) << 13;
  const bool finite = (bits & 0x7c00U) != 0x7c00U;
  const float size = finite ? std::bit_cast<float>(moved) * 0x1p112F  // the exponents' zeros differ
                            : std::bit_cast<float>(moved | 0x7f800000U);
  return (bits & 0x8000U) != 0 ? -size : size;
}

// A bfloat16 is the upper half of a float32.
float from_bfloat16(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

// With 5 bits of exponent, a float8 is the upper half of a float16.
float from_float8_e5m2(std::uint8_t bits) { return from_float16(bits << 8); }

// With 4, it has no infinity, and only all ones is NaN.
float from_float8_e4m3(std::uint8_t bits) {
  if ((bits & 0x7fU) == 0x7fU) return NAN;
  return from_float16((bits & 0x80U) << 8 | (bits & 0x7fU) << 7) * 256;
}

std::optional<DType> native_dtype(const std::string& type) {
  if (type == "F32") return float32;
  if (type == "F64") return float64;
  return type == "I32" ? std::optional(int32) : std::nullopt;
}

// Filling new memory is mostly waiting for the system to hand out pages, so ask for large ones.
std::shared_ptr<Storage> fresh_pages(Index size) {
  constexpr std::align_val_t large_page{2 << 20};
  if (size < static_cast<Index>(large_page)) return std::make_shared<Storage>(size);
  const std::shared_ptr<void> owner(::operator new(size, large_page),
                                    [](void* bytes) { ::operator delete(bytes, large_page); });
#ifdef MADV_HUGEPAGE
  madvise(owner.get(), size, MADV_HUGEPAGE);
#endif
  return std::make_shared<Storage>(owner.get(), owner);
}

}  // namespace

TensorFile::TensorFile(std::string path) : path_(std::move(path)) {
  struct stat status{};
  if (stat(path_.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) fail(path_, "is not a file");
  std::FILE* file = std::fopen(path_.c_str(), "rb");
  if (file == nullptr) fail(path_, fmt::format("cannot be read: {}", std::strerror(errno)));
  file_.reset(file, [](std::FILE* open) { std::fclose(open); });
  fstat(fileno(file), &status);

  std::uint64_t length = 0;
  read_bytes(&length, 0, sizeof length);
  if (length > max_header_bytes) {
    fail(
        path_,
        fmt::format("is not a safetensors file, or its header is past the limit of {} bytes",
                    max_header_bytes),
        status.st_size < 1000 ? "a file this small may be a Git LFS pointer or an error page" : "");
  }
  std::string text(length, ' ');
  read_bytes(text.data(), sizeof length, std::ssize(text));
  data_begin_ = static_cast<Index>(sizeof length + length);
  header_ = parse_header(text, status.st_size - data_begin_, path_);
}

const TensorEntry& TensorFile::entry(const std::string& name) const {
  const auto found = entries().find(name);
  if (found == entries().end()) fail(path_, fmt::format("has no tensor {}", name));
  return found->second;
}

Tensor TensorFile::read(const std::string& name) const {
  const TensorEntry& stored = entry(name);
  const auto fetch = [&](void* into) {
    read_bytes(into, data_begin_ + stored.begin, stored.end - stored.begin);
  };
  if (const std::optional<DType> dtype = native_dtype(stored.type)) {
    const Array array = Array::empty(stored.shape, *dtype);
    fetch(array.storage->bytes);
    return Tensor(array);
  }

  // Any other type is read as it is stored, and then converted one element at a time.
  const auto converted = [&](auto element, DType dtype, auto convert) {
    std::vector<decltype(element)> elements(stored.shape.count());
    fetch(elements.data());
    const Array array = Array::empty(stored.shape, dtype);
    std::transform(elements.begin(), elements.end(), array.data<decltype(convert(element))>(),
                   convert);
    return Tensor(array);
  };
  const std::string shown = terminal::shorten(name, 100);
  const auto to_int32 = [&](auto value) {
    if (!std::in_range<std::int32_t>(value)) {
      fail(path_, fmt::format("{} holds {}, which does not fit int32", shown, value));
    }
    return static_cast<std::int32_t>(value);
  };
  const std::string& type = stored.type;
  if (type == "F16") return converted(std::uint16_t{}, float32, from_float16);
  if (type == "BF16") return converted(std::uint16_t{}, float32, from_bfloat16);
  if (type == "F8_E5M2") return converted(std::uint8_t{}, float32, from_float8_e5m2);
  if (type == "F8_E4M3") return converted(std::uint8_t{}, float32, from_float8_e4m3);
  if (type == "U8" || type == "BOOL") return converted(std::uint8_t{}, int32, to_int32);
  if (type == "I8") return converted(std::int8_t{}, int32, to_int32);
  if (type == "U16") return converted(std::uint16_t{}, int32, to_int32);
  if (type == "I16") return converted(std::int16_t{}, int32, to_int32);
  if (type == "U32") return converted(std::uint32_t{}, int32, to_int32);
  if (type == "U64") return converted(std::uint64_t{}, int32, to_int32);
  if (type == "I64") return converted(std::int64_t{}, int32, to_int32);
  fail(path_, fmt::format("{} has the type {}, which Gradus cannot read", shown, type));
}

void TensorFile::read_into(const NamedTensors& tensors, const std::string& prefix) const {
  std::set<std::string> wanted;
  std::vector<Tensor> loaded;
  for (const auto& [ending, tensor] : tensors) {
    const std::string name = prefix + ending;
    if (entry(name).shape != tensor.shape()) {
      fail(path_, fmt::format("{} is {} in the file, but {} in the model", name, entry(name).shape,
                              tensor.shape()));
    }
    loaded.push_back(read(name));
    if ((loaded.back().dtype() == int32) != (tensor.dtype() == int32)) {
      fail(path_, fmt::format("{} is {} in the file, but {} in the model", name, entry(name).type,
                              tensor.dtype()));
    }
    wanted.insert(name);
  }
  for (const auto& [name, stored] : entries()) {
    if (wanted.contains(name) || !name.starts_with(prefix)) continue;
    fail(path_, fmt::format("the model has no place for {}", terminal::shorten(name, 100)));
  }
  for (std::size_t i = 0; i < tensors.size(); ++i) tensors[i].second.assign(loaded[i]);
}

Tensor TensorFile::map(const std::string& name) const {
  const TensorEntry& stored = entry(name);
  const std::optional<DType> dtype = native_dtype(stored.type);
  const Index position = data_begin_ + stored.begin;
  if (!dtype || stored.end == stored.begin) return read(name);
  if (position % bytes_of(*dtype) != 0) {  // numbers at odd addresses, as in GPT-2's own file
    const Array copy{fresh_pages(stored.end - stored.begin), Layout::contiguous(stored.shape),
                     *dtype};
    read_bytes(copy.storage->bytes, position, stored.end - stored.begin);
    return Tensor(copy);
  }

  const Index lead = position % sysconf(_SC_PAGESIZE);  // a mapping starts where a page does
  const Index size = lead + stored.end - stored.begin;
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fileno(file_.get()),
                     position - lead);
  if (pages == MAP_FAILED) return read(name);
  const std::shared_ptr<void> owner(pages, [size](void* mapped) { munmap(mapped, size); });
  return Tensor(Array{std::make_shared<Storage>(static_cast<char*>(pages) + lead, owner),
                      Layout::contiguous(stored.shape), *dtype});
}

void TensorFile::read_bytes(void* into, Index position, Index count) const {
  constexpr Index most_at_once = Index{1} << 30;
  for (Index done = 0; done < count;) {
    const Index got = pread(fileno(file_.get()), static_cast<char*>(into) + done,
                            std::min(count - done, most_at_once), position + done);
    if (got == 0) fail(path_, "is cut short");
    if (got < 0) fail(path_, fmt::format("cannot be read: {}", std::strerror(errno)));
    done += got;
  }
}

}  // namespace gradus
