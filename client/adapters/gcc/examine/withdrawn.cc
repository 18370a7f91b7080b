#include "client/adapters/gcc/examine/withdrawn.h"

#include "client/adapters/gcc/examine/version.h"

namespace bisect_gcc {
namespace {

std::string real_path(const std::string &path) {
  char *real = lrealpath(path.c_str());
  std::string copy = real;
  free(real);
  return copy;
}

// Returns the end of a path that holds in any folder: what follows its last "..", without any ".".
// It begins with a slash.
std::string plain_end(const std::string &path) {
  std::string end;
  for (size_t start = 0, stop; start < path.size(); start = stop + 1) {
    stop = std::min(path.find('/', start), path.size());
    const std::string part = path.substr(start, stop - start);
    if (part == "..")
      end.clear();
    else if (!part.empty() && part != ".")
      end += '/' + part;
  }
  return end;
}

bool ends_with(const std::string &text, const std::string &end) {
  return text.size() >= end.size() && text.compare(text.size() - end.size(), end.size(), end) == 0;
}

// A sighting may come from a compile in another folder or on another host, or from a sanitizer.
bool may_name(const std::string &sighted, const std::string &ours) {
  const std::string real = real_path(ours);
  if (!IS_ABSOLUTE_PATH(sighted.c_str()))
    return ends_with(real, plain_end(sighted)) || ends_with(plain_end(ours), plain_end(sighted));
  if (access(sighted.c_str(), F_OK) == 0)
    return real_path(sighted) == real;
  return ends_with(plain_end(sighted), plain_end(ours));
}

bool is_same_file(const std::string &sighted, const char *ours) {
  static std::map<std::pair<std::string, std::string>, bool> known;
  if (!ours)
    return false;
  const auto [entry, is_new] = known.try_emplace({sighted, ours});
  if (is_new)
    entry->second = may_name(sighted, ours);
  return entry->second;
}

// Follows the brackets in a function's text, to find where its body ends.
class BodyScanner {
public:
  // Returns whether the body was over before this line's last token.
  bool ends_in(const std::string &line) {
    for (size_t i = 0; i < line.size(); i++) {
      const std::string pair = line.substr(i, 2);
      if (!closer_.empty()) {
        const bool is_closed = line.compare(i, closer_.size(), closer_) == 0;
        i += is_closed ? closer_.size() - 1 : line[i] == '\\';
        if (is_closed)
          closer_.clear();
      } else if (pair == "//") {
        break;
      } else if (pair == "/*") {
        closer_ = "*/";
        i++;
      } else if (!ISSPACE(line[i]) && is_past_body(line[i])) {
        return true;
      }
    }
    if (closer_ != "*/")
      closer_.clear();
    return false;
  }

private:
  // Braces may also close the initializer of a member, or a block of `try`.
  bool is_past_body(char letter) {
    if (closed_ && !strchr("{,c", letter))
      return true;
    if (letter == '"' || letter == '\'')
      closer_ = letter;
    depth_ += (letter == '{' || letter == '(') - (letter == '}' || letter == ')');
    closed_ = letter == '}' && depth_ <= 0;
    return false;
  }

  // What ends the comment or the literal that it is in.
  std::string closer_;
  int depth_ = 0;
  bool closed_ = false;
};

// The C front end folds as it parses, so only the text can tell in time where a function ends. If
// the text cannot be read, the function is taken to go on.
bool reaches(expanded_location start, int line) {
  BodyScanner scanner;
  for (int number = start.line; number < line; number++)
    if (scanner.ends_in(source_line(start.file, number)))
      return false;
  return true;
}

} // namespace

Withdrawn::Withdrawn(const PB(Examination) &examination) {
  for (size_t i = 0; i < examination.n_withdrawn; i++) {
    const PB(Sighting) &sighting = *examination.withdrawn[i];
    add(sighting.promise, sighting.place, !sighting.other || !sighting.other->line);
    add(sighting.promise, sighting.other, false);
  }
}

void Withdrawn::add(Promise promise, const PB(Place) *place, bool is_alone) {
  if (place && place->line && place->file.len)
    lines_.insert({{promise, int(place->line)},
                   {std::string(place->file.data, place->file.data + place->file.len), is_alone}});
}

bool Withdrawn::find(Promise promise, location_t where, bool only_alone) const {
  const expanded_location place = expand_location(where);
  const auto [first, last] = lines_.equal_range({promise, place.line});
  return std::any_of(first, last, [&](const auto &each) {
    return (each.second.is_alone || !only_alone) && is_same_file(each.second.file, place.file);
  });
}

bool Withdrawn::at(Promise promise, location_t where) const { return find(promise, where, false); }

bool Withdrawn::alone_at(Promise promise, location_t where) const {
  return find(promise, where, true);
}

bool Withdrawn::within(Promise promise, tree function) const {
  const expanded_location start = expand_location(DECL_SOURCE_LOCATION(function));
  for (auto each = lines_.lower_bound({promise, start.line});
       each != lines_.end() && each->first.first == promise; ++each)
    if (is_same_file(each->second.file, start.file))
      return reaches(start, each->first.second);
  return false;
}

} // namespace bisect_gcc
