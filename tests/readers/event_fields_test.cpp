// The descriptions and the payloads of EventSource events, and the names of requests.
#include "readers/etl/descriptions.hpp"
#include "readers/nettrace/descriptions.hpp"
#include "readers/tasks/request_names.hpp"
#include "support/catch.hpp"
#include "support/nettrace_builder.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::test {
namespace {

using tasks::FieldValues;

FieldValues values_in(const tasks::EventDescription& description, const ByteWriter& payload) {
  return tasks::read_fields(description.fields, ByteCursor(payload.str()));
}

tasks::EventDescription described_in_nettrace(const std::string& fields_and_tags) {
  const std::string rest = std::string(16, '\0') + fields_and_tags;
  return nettrace::describe({1, "Log", 1, "Begin", ByteCursor(rest)}, 4);
}

}  // namespace

TEST_CASE("a path keeps its words and loses its ids and its query", "[async]") {
  CHECK(tasks::fold_path("/orders/17/lines?key=secret") == "/orders/{id}/lines");
  CHECK(tasks::fold_path("/u/6f9619ff-8b86-d011-b42d-00c04fc964ff") == "/u/{id}");
  CHECK(tasks::fold_path("/blobs/9f86d081884c7d659a2feaa0c55ad015") == "/blobs/{id}");
  CHECK(tasks::fold_path("/api/v2/oauth2/feed") == "/api/v2/oauth2/feed");
  CHECK(tasks::fold_path("/") == "/");
}

TEST_CASE("endless different paths give a bounded number of names", "[async]") {
  tasks::RequestNames names;
  std::set<std::string> seen;
  for (int number = 0; number < 20'000; ++number) {
    std::string word;
    for (int rest = number; word.size() < 4; rest /= 20) word += static_cast<char>('g' + rest % 20);
    seen.insert(names.name_of("GET", formatted("/{}/x", word)));
  }
  CHECK(seen.size() <= 2001);
  CHECK(names.name_of("GET", "/gggg/x") == "GET /gggg/x");
}

TEST_CASE("nettrace describes fields in a nested list, or in a tag that can have arrays", "[async]") {
  ByteWriter nested;
  nested.u32(2).u32(1).u32(1).u32(9).bytes(utf16z("inner")).bytes(utf16z("outer")).u32(3).bytes(utf16z("flag"));
  const tasks::EventDescription first = described_in_nettrace(nested.u32(1).u8(1).u8(1).str());
  CHECK(first.opcode == tasks::Opcode::start);
  CHECK(values_in(first, ByteWriter().u32(0xFFFFFFFE).u32(1)) == FieldValues{{"inner", "-2"}, {"flag", "true"}});

  const std::string field = ByteWriter().bytes(utf16z("sizes")).u32(19).u32(8).str();
  const std::string tag = ByteWriter().u32(1).u32(field.size() + 4).bytes(field).str();
  const tasks::EventDescription second =
      described_in_nettrace(ByteWriter().u32(0).u32(tag.size()).u8(2).bytes(tag).str());
  CHECK(values_in(second, ByteWriter().u16(2).u16(5).u16(6)) == FieldValues{{"sizes", "[5, 6]"}});
}

TEST_CASE("a description or a payload that stops short gives the fields before that", "[async]") {
  const tasks::EventDescription cut =
      described_in_nettrace(ByteWriter().u32(3).u32(10).bytes(utf16z("a")).u16(1).str());
  CHECK(values_in(cut, ByteWriter().u32(7).u32(8)) == FieldValues{{"a", "7"}});
  CHECK(values_in(cut, ByteWriter().u16(7)).empty());
}

TEST_CASE("a manifest pairs a start with its stop by their task, and nothing is read past a blob", "[async]") {
  const auto events = etl::describe_by_manifest(R"(<provider name="Log" guid="{1}"><events>
    <event value="2" symbol="BeginLoad" opcode="win:Start" task="Load" template="A"/><event value="3" task="Old"/>
    <template tid="A"><data name="n" inType="win:UInt16"/><data name="b" inType="win:Binary" length="n"/>
    <data name="after" inType="win:UInt8"/></template></provider>)");
  REQUIRE(events.size() == 2);
  CHECK(events[0].provider == "Log");
  CHECK(events[0].name == "LoadStart");
  CHECK(events[1].name == "Old");
  CHECK(values_in(events[0], ByteWriter().u16(1).u8(9).u8(9)) == FieldValues{{"n", "1"}});
}

}  // namespace t2s::test
