#include "trace2speedscope/io/listing.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/bundle.hpp"

namespace t2s {
namespace {

std::vector<Member> read_folder_members(const std::string& folder) {
  std::vector<Member> members;
  for (const std::string& name : list_folder(folder)) {
    members.push_back({name, [path = join_path(folder, name)](bool background) {
                         // Opening a named pipe that merely lies beside the trace would wait for ever.
                         if (path_kind(path) != PathKind::file) throw Error::in_file(path, "is not a regular file");
                         return Content::open(path, {background, {}});
                       }});
  }
  return members;
}

}  // namespace

class Listing::Index {
 public:
  // The keys are file names in lower case. Members of one name keep their order.
  using ByName = std::multimap<std::string, const Member*>;

  explicit Index(std::vector<Member> members) : members_(std::move(members)) {}
  explicit Index(std::string folder) : unread_folder_(std::move(folder)) {}

  const std::vector<Member>& members() {
    const std::lock_guard lock(mutex_);
    if (unread_folder_) members_ = read_folder_members(*unread_folder_);
    unread_folder_.reset();
    return members_;
  }

  const ByName& by_name() {
    const std::vector<Member>& listed = members();
    const std::lock_guard lock(mutex_);
    if (by_name_.empty()) {
      for (const Member& member : listed) by_name_.emplace(to_lower(base_name(member.name)), &member);
    }
    return by_name_;
  }

  bool has_extension(const std::string& extension) {
    const ByName& names = by_name();
    const std::lock_guard lock(mutex_);
    const auto [answer, is_new] = extensions_.try_emplace(extension);
    if (is_new) {
      answer->second =
          std::any_of(names.begin(), names.end(), [&](const auto& entry) { return entry.first.ends_with(extension); });
    }
    return answer->second;
  }

 private:
  std::mutex mutex_;
  std::optional<std::string> unread_folder_;
  std::vector<Member> members_;
  ByName by_name_;
  std::map<std::string, bool> extensions_;
};

Listing::Listing(std::vector<Member> members) : index_(std::make_shared<Index>(std::move(members))) {}

std::vector<const Member*> Listing::named(std::string_view file_name) const {
  std::vector<const Member*> found;
  if (!index_) return found;
  const auto [first, last] = index_->by_name().equal_range(to_lower(file_name));
  for (auto entry = first; entry != last; ++entry) found.push_back(entry->second);
  return found;
}

std::vector<const Member*> Listing::starting_with(std::string_view prefix) const {
  std::vector<const Member*> found;
  if (!index_) return found;
  const Index::ByName& by_name = index_->by_name();
  const std::string lowered = to_lower(prefix);
  for (auto entry = by_name.lower_bound(lowered); entry != by_name.end() && entry->first.starts_with(lowered); ++entry)
    found.push_back(entry->second);
  // The members are in one vector, so the order of their addresses is that of all().
  std::sort(found.begin(), found.end());
  return found;
}

bool Listing::has_extension(std::string_view extension) const {
  return index_ && index_->has_extension(to_lower(extension));
}

const std::vector<Member>& Listing::all() const {
  static const std::vector<Member> none;
  return index_ ? index_->members() : none;
}

namespace {

struct ListedFolders {
  std::mutex mutex;
  std::map<std::string, Listing> listings;
};

ListedFolders& listed_folders() {
  static ListedFolders folders;
  return folders;
}

}  // namespace

void forget_folder_members() {
  const std::lock_guard lock(listed_folders().mutex);
  listed_folders().listings.clear();
}

Listing folder_members(const std::string& folder) {
  const std::lock_guard lock(listed_folders().mutex);
  Listing& listing = listed_folders().listings[folder];
  if (!listing.index_) listing.index_ = std::make_shared<Listing::Index>(folder);
  return listing;
}

}  // namespace t2s
