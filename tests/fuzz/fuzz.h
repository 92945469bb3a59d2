// What the fuzz targets share.

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "base/format/text_stream.h"
#include "base/os/files.h"
#include "store/files/inventory_file.h"

namespace uptier::fuzz {

inline constexpr char kPops[] =
    "pop,latitude,longitude\nFRA,50,8.6\nSIN,1.4,104\nORD,42,-87.9\n1001,35.8,140.4\n";

inline TextStream Stream(string_view bytes) {
  return TextStream::FromBytes("FRA.txt", std::string(bytes), size_t{1} << 20);
}

inline const Inventory& Pops() {
  static const Inventory pops = ReadInventory(Stream(kPops)).value();
  return pops;
}

// For a promise that is broken with no crash.
inline void Require(bool kept) {
  if (!kept) std::abort();
}

inline const Path& Scratch() {
  static const ScratchFolder folder =
      ScratchFolder::MakeIn(std::filesystem::temp_directory_path()).value();
  return folder.path();
}

}  // namespace uptier::fuzz
