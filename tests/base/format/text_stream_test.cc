#include "base/format/text_stream.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(TextStream, KeepsCharactersThatStraddleChunks) {
  std::string text;
  for (int i = 0; i < 200'000; ++i) text += "é東x";
  TextStream stream = File(text);
  EXPECT_TRUE(stream.PeekAll().value() == text);
}

TEST(TextStream, ReadsWindows1252) { EXPECT_EQ(File("S\xE3o").PeekAll().value(), "São"); }

TEST(TextStream, UndoesByteOrderMarksAndUtf16) {
  for (const std::string& bytes :
       {std::string("\uFEFFop"), std::string("\xFF\xFEo\0p\0", 6), std::string("\0o\0p", 4)}) {
    EXPECT_EQ(File(bytes).PeekAll().value(), "op");
  }
}

TEST(TextStream, RefusesWhatItCannotRead) {
  EXPECT_ERROR(File(std::string("\xFF\xFEp\0o", 5)).PeekAll(), "truncated");
  EXPECT_ERROR(File("\x1F\x8B\x08").PeekAll(), "truncated");
  EXPECT_ERROR(File(std::string("\177ELF\0\0", 6)).PeekAll(), "not a text file");
  EXPECT_ERROR(TextStream::FromBytes("f", std::string(3 << 20, 'x'), 2 << 20).PeekAll(),
               "limit of 2 MiB");
}

}  // namespace
}  // namespace uptier
