// Which files belong to one ETL recording.
#include "support/catch.hpp"
#include "support/file_builders.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"

namespace t2s::test {
namespace {

std::string one_sample_at(std::uint64_t address, EtlLayout layout = {}) {
  return small_machine(layout)
      .pdb(10, in_ntdll, std::string(16, 'g'), 1, "")
      .at(1000)
      .sample_with_stack(10, 11, {address, in_ntdll})
      .finish();
}

Stacks folded_from(Sandbox& box, const std::string& inputs) {
  const Ran ran = box.run("t2s " + inputs + " --strict --format folded -o -");
  CHECK(ran.status == 0);
  return parse_folded(ran.out);
}

}  // namespace

TEST_CASE("the parts of an unmerged recording are read together, and once", "[etl]") {
  const std::string samples = small_machine().at(1000).sample_with_stack(10, 11, {0x50000, in_ntdll}).finish();
  const std::string names = EtlBuilder().at(5000).clr(true, 144, 10, 11, method_payload(0x50000, 9, "T", "M")).finish();
  const Stacks expected{{"ntdll!?;?!T.M()", ms}};
  CHECK(
      load_bytes(build_zip({{"metadata.xml", "<x/>"}, {"1/a.etl", names}, {"2/sc.user_aux.etl", samples}})).stacks() ==
      expected);
  CHECK_THAT(load_error(build_zip({{"a.etl", samples}, {"b.etl", etl_specimen({8, false, 2})}})),
             has("different recordings"));

  Sandbox box;
  box.write("X.etl", EtlBuilder().finish());
  box.write("X.kernel.etl", samples);
  box.write("X.clrRundown.etl", names);
  box.write("Y.kernel.etl", samples);
  CHECK(parse_folded(box.run("t2s X.etl --names full --format folded -o -").out) == expected);
  CHECK(parse_folded(box.run("t2s X*.etl --names full --format folded -o -").out) == expected);
}

TEST_CASE("a neighbour that is a recording of its own is no part, whatever its name", "[etl]") {
  const Stacks first{{"ntdll!?;a!?", ms}};
  const Stacks both{{"ntdll!?;a!?", ms}, {"ntdll!?;b!?", ms}};
  for (const EtlLayout other : {EtlLayout{}, {.merged = true}, {.clock_type = 2}}) {
    CAPTURE(other.merged, other.clock_type);
    Sandbox box;
    box.write("app.etl", one_sample_at(0xA0000));
    box.write("app.userlogin.etl", one_sample_at(0xB0000, other));
    CHECK(folded_from(box, "app.etl") == first);
    CHECK(folded_from(box, "app.etl app.userlogin.etl") == both);
    CHECK(folded_from(box, "app.userlogin.etl app.etl") == both);
  }
}

TEST_CASE("a merged file takes in nothing, so a part that is named beside it counts", "[etl]") {
  Sandbox box;
  box.write("app.etl", one_sample_at(0xA0000, {.merged = true}));
  box.write("app.kernel.etl", one_sample_at(0xB0000));
  CHECK(folded_from(box, "app.etl") == Stacks{{"ntdll!?;a!?", ms}});
  CHECK(folded_from(box, "app.etl app.kernel.etl") == Stacks{{"ntdll!?;a!?", ms}, {"ntdll!?;b!?", ms}});
}

TEST_CASE("a part under an unusual name is taken in if it adds no second set of samples", "[etl]") {
  Sandbox box;
  box.write("app.etl", EtlBuilder().finish());
  box.write("app.clrExtra.etl", EtlBuilder().clr(true, 144, 10, 11, method_payload(0x50000, 9, "T", "M")).finish());
  box.write("app.kernel.etl", one_sample_at(0x50000));
  box.write("app.kernel-old.etl", one_sample_at(0xB0000));
  CHECK(folded_from(box, "app.etl") == Stacks{{"ntdll!?;T.M", ms}});
}

TEST_CASE("two recordings in one archive are refused, and the numbered files of one session are read", "[etl]") {
  const std::string a = one_sample_at(0xA0000);
  const std::string b = one_sample_at(0xB0000);
  CHECK_THAT(load_error(build_zip({{"before.etl", a}, {"after.etl", b}})),
             has("before.etl and after.etl are of different recordings"));
  CHECK_THAT(load_error(build_zip({{"1/x.etl", a}, {"2/x.etl", b}})), has("different recordings"));
  const std::string throws = EtlBuilder().at(1).clr(false, 80, 10, 11, utf16z("Oops")).finish();
  CHECK_THAT(load_error(build_zip({{"monday.etl", throws}, {"friday.etl", throws}})), has("different recordings"));
  CHECK(load_bytes(build_zip({{"x.kernel.1.etl", a}, {"x.kernel.2.etl", b}, {"x.user.1.etl", throws}})).stacks() ==
        Stacks{{"ntdll!?;a!?", ms}, {"ntdll!?;b!?", ms}});
}

}  // namespace t2s::test
