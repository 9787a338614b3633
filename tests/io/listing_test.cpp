#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/io/bundle.hpp"

namespace t2s::test {
namespace {

std::string names_in(const std::vector<const Member*>& members) {
  std::string names;
  for (const Member* member : members) names += member->name + " ";
  return names;
}

}  // namespace

TEST_CASE("members are found by their file names, in any letter case and in their own order", "[io]") {
  const Listing listing({{"z/App.PDB", {}}, {"app.etl", {}}, {R"(a\app.pdb)", {}}, {"app/other.map", {}}});
  CHECK(names_in(listing.named("APP.pdb")) == R"(z/App.PDB a\app.pdb )");
  CHECK(names_in(listing.starting_with("aPp.")) == R"(z/App.PDB app.etl a\app.pdb )");
  CHECK(listing.named("app").empty());
  CHECK(listing.has_extension(".map"));
  CHECK_FALSE(listing.has_extension(".zip"));
  CHECK(Listing().starting_with("").empty());
}

TEST_CASE("a folder is read at the first lookup, and once for all the inputs in it", "[io]") {
  Sandbox box;
  const Listing first = folder_members(box.path());
  box.write("early", "text");
  CHECK(first.named("early").at(0)->open(false).head() == "text");
  box.write("late", "");
  CHECK(names_in(folder_members(box.path()).starting_with("")) == "early ");
}

}  // namespace t2s::test
