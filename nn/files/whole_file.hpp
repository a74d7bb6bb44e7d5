// Reading a file up to a limit, and writing one so that a crash, a power cut or a full disk leaves
// the old file or the new one, and never half of either. Read tensor_file.hpp next.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gradus {

std::string read_file_bytes(const std::string& path, std::size_t max_bytes);

// Writes the pieces to a file beside `path`, waits until they are on the disk, and renames it.
// A file that it replaces hands on its permissions.
void write_atomically(const std::string& path, const std::vector<std::string_view>& pieces);

// Waits until the names in the folder that holds `path` are on the disk, as after a rename.
void sync_folder_of(const std::string& path);

}  // namespace gradus
