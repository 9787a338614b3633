// The files that came with a trace, found by name.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace t2s {

class Content;

// A file in an archive or a folder, not yet opened. Its name is never used as a path.
struct Member {
  std::string name;
  std::function<Content(bool background)> open;
};

// The files of an archive or a folder, indexed by file name. A file name is what follows the last slash, and letter
// case is ignored, as it is on Windows. Copies share one index.
class Listing {
 public:
  Listing() = default;
  // Not explicit, since it is the same files in another container.
  Listing(std::vector<Member> members);

  // The lookups give members in the order of all(), and the pointers last as long as any copy of the listing.
  [[nodiscard]] std::vector<const Member*> named(std::string_view file_name) const;
  [[nodiscard]] std::vector<const Member*> starting_with(std::string_view prefix) const;
  // Whether any name has this last extension, such as ".map".
  [[nodiscard]] bool has_extension(std::string_view extension) const;
  // A reader that walks through a whole folder for each of its inputs takes quadratic time; use a lookup instead.
  [[nodiscard]] const std::vector<Member>& all() const;

 private:
  friend Listing folder_members(const std::string& folder);
  class Index;
  std::shared_ptr<Index> index_;
};

// The folder is read at the first lookup, and only once, however many inputs are in it.
Listing folder_members(const std::string& folder);
// For when files have been made since, as by a recording.
void forget_folder_members();

}  // namespace t2s
