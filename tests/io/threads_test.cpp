// How the threads that inflate and deflate end when the work does not. ThreadSanitizer gets the most out of these.
#include <atomic>

#include "support/catch.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/io/background.hpp"
#include "trace2speedscope/io/deflate.hpp"
#include "trace2speedscope/io/input.hpp"

namespace t2s::test {
namespace {

// Gives that many bytes, one for each read, and then fails.
class FailingSource : public Source {
 public:
  FailingSource(std::uint64_t size, Error::Kind kind, std::atomic<std::uint64_t>& given)
      : size_(size), kind_(kind), given_(given) {}

  std::size_t read(std::span<char> buffer) override {
    if (given_ == size_) throw Error("it broke off", kind_);
    buffer.front() = 'x';
    ++given_;
    return 1;
  }

 private:
  std::uint64_t size_;
  Error::Kind kind_;
  std::atomic<std::uint64_t>& given_;
};

}  // namespace

TEST_CASE("a source that is read ahead gives all its bytes before its failure", "[io]") {
  std::atomic<std::uint64_t> given = 0;
  Input damaged(background_source(std::make_unique<FailingSource>(100, Error::Kind::damage, given)));
  CHECK(damaged.skip_rest() == 100);
  CHECK(damaged.damage() == "it broke off");

  given = 0;
  Input failing(background_source(std::make_unique<FailingSource>(100, Error::Kind::input, given)));
  CHECK_THROWS_WITH(failing.skip_rest(), "it broke off");
  CHECK(failing.offset() == 100);
}

TEST_CASE("reading ahead stops when the reader gives up", "[io]") {
  std::atomic<std::uint64_t> given = 0;
  {
    Input endless(background_source(std::make_unique<FailingSource>(UINT64_MAX, Error::Kind::input, given)));
    CHECK(endless.take(3) == "xxx");
  }
  CHECK(given < 100);
}

TEST_CASE("a write that fails while chunks are being compressed is the caller's error", "[io]") {
  std::size_t writes = 0;
  const auto fails_after_header = [&writes](std::string_view) {
    if (++writes > 1) throw Error("the disk is full");
  };
  // The first chunk is written when the third is full.
  const std::string text(7 * limits::mebibyte, ' ');
  CHECK_THROWS_WITH(gzip_sink(function_sink(fails_after_header), 2)->write(text), "the disk is full");
  CHECK(writes == 2);
}

}  // namespace t2s::test
