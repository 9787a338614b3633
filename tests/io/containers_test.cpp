#include "support/catch.hpp"
#include "support/file_builders.hpp"
#include "support/in_memory.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/io/bundle.hpp"

namespace t2s::test {

TEST_CASE("gzip and zip are opened as they come", "[io]") {
  const std::string trace = nettrace_specimen();
  const Stacks expected = load_bytes(trace).stacks();
  const ZipMembers members{{"readme.txt", "hello"}, {"dir\\a.bin", trace}};
  for (const std::string& packed :
       {gzipped(trace), gzipped(trace.substr(0, 100)) + gzipped(trace.substr(100)) + std::string(9, '\0'),
        build_zip(members), build_zip(members, true), gzipped(build_zip(members)),
        build_zip({{"inner.zip", build_zip({{"a.gz", gzipped(trace)}})}})}) {
    const Loaded loaded = load_bytes(packed);
    CHECK(loaded.stacks() == expected);
    CHECK(loaded.messages().empty());
  }
}

TEST_CASE("a cut or corrupt container is never taken for a whole one", "[io]") {
  const std::string text = "a;b 100\na;c 200\n";
  std::string packed = gzipped(text);
  CHECK_THAT(load_bytes(packed.substr(0, packed.size() - 3)).messages(), has("gzip stream is cut off"));
  CHECK_THAT(load_bytes(packed + "junk").messages(), has("is not gzip"));
  packed[packed.size() - 6] ^= 1;
  CHECK_THAT(load_bytes(packed).messages(), has("gzip stream is corrupt"));

  const std::string archive = build_zip({{"x.folded", text}});
  const Loaded cut = load_bytes(archive.substr(0, archive.find("200") + 1));
  CHECK(cut.stacks() == Stacks{{"a;b", 100}});
  CHECK_THAT(cut.messages(), has("no directory at its end") && has("x.folded is cut off"));
  CHECK_THAT(load_bytes(replace_all(archive, "200", "900")).messages(), has("zip member x.folded is corrupt"));
}

TEST_CASE("an archive with no trace, or with several, says what it holds", "[io]") {
  CHECK_THAT(load_error(build_zip({{"a.png", "?"}, {"b.doc", "?"}})), has("no trace in it, only a.png, b.doc"));
  CHECK_THAT(load_error(build_zip({{"old", nettrace_specimen()}, {"new", nettrace_specimen()}})),
             has("several traces (old, new)"));
  CHECK_THAT(load_error(build_zip({})), has("archive with no file"));
}

TEST_CASE("nesting, inflation and lines have limits that the error names", "[io]") {
  CHECK_THAT(load_error(gzipped(gzipped(gzipped(gzipped(gzipped("a 1\n")))))),
             has("nested archives and compressed layers than the limit of 4"));
  const std::string mebibyte = gzipped(std::string(limits::mebibyte, '\n'));
  std::string bomb;
  for (int copies = 0; copies < 300; ++copies) bomb += mebibyte;
  CHECK_THROWS_WITH(Content::of_bytes(bomb).input().skip_rest(), has("limit of 600 times"));
  CHECK_THAT(load_error("a;b 1\na;c 1\n" + std::string(limits::line_bytes + 1, 'x')),
             has("line 3: is longer than the limit"));
}

TEST_CASE("text is read in the encodings that people save it in", "[io]") {
  std::string text;
  for (int line = 0; line < 20'000; ++line) text += "größe;😀 1\n";
  const std::string little = utf8_to_utf16(replace_all(text, "\n", "\r\n"));
  std::string big = little;
  for (std::size_t at = 0; at < big.size(); at += 2) std::swap(big[at], big[at + 1]);
  for (const std::string& saved : {"\xEF\xBB\xBF" + text, "\xFF\xFE" + little, "\xFE\xFF" + big,
                                   replace_all(text, "\n", " \t\n\n"), text.substr(0, text.size() - 1)}) {
    const Loaded loaded = load_bytes(saved);
    CHECK(loaded.stacks() == Stacks{{"größe;😀", 20'000}});
    CHECK_FALSE(loaded.damaged());
  }
}

TEST_CASE("only a byte order mark makes text UTF-16", "[io]") {
  const std::string units = utf8_to_utf16("main;work 5\n");
  Content marked = Content::of_bytes(gzipped("\xFF\xFE" + units));
  CHECK(marked.was_decoded());
  CHECK(marked.head() == "main;work 5\n");
  for (const std::string& bytes : {units, std::string("a 1\rb 2\r")}) {
    Content unmarked = Content::of_bytes(bytes);
    CHECK_FALSE(unmarked.was_decoded());
    CHECK(unmarked.head() == bytes);
  }
}

TEST_CASE("what we compress opens again, and does not depend on the threads", "[io]") {
  Options options;
  for (const char* name : {"out.json.gz", "out.json.zip"}) {
    options.output = name;
    options.jobs = 1;
    const std::string packed = convert_bytes(nettrace_specimen(), options);
    CHECK(total_of(load_bytes(packed).stacks()) == 12'000'000);
    options.jobs = 3;
    CHECK(convert_bytes(nettrace_specimen(), options) == packed);
  }
}

}  // namespace t2s::test
