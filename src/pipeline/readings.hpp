// The two views differ already in what the readers do, such as following async work. So a picture that shows more than
// the view that was asked for, or a comparison with a readable profile, may have to read its inputs again.
#pragma once

#include <optional>

#include "loader.hpp"
#include "trace2speedscope/analysis/report.hpp"

namespace t2s {

// A pipe gives its bytes only once.
bool can_read_again(const std::string& path);

// Whether a reading for the other view would give the same source as this one, which was for `read_for`.
bool reads_alike_in_both_views(const Profile& profile, View read_for);

// The view that the profile was read for.
View view_read_for(const Profile& profile, const Options& options);

// The same selection as it is read for the other view, with every metric. Nothing if there is no other view, or if it
// takes a second reading and the input was a pipe. It adds no message: the first reading has said it all.
std::optional<Profile> read_for_other_view(const Profile& profile, Job& job);

// What `report` says of a profile that was read with its needs.
Report diagnose(Profile profile, const Options& options, Diagnostics& diagnostics);

// The same for a picture, whose findings use readable names in either view. Nothing if the filters leave no samples.
std::optional<Report> findings_for_picture(Profile profile, Options options);

// A picture says how much is waiting, so it has its waits set apart.
Reshaping reshaping_for_picture(const Reshaping& typed);

// A copy with only that metric.
Profile with_one_metric(Profile& profile, MetricId metric);

}  // namespace t2s
