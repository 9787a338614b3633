// Functions of several kinds for program.cpp to inline from another file.
#pragma once

namespace shapes {

extern volatile int sink;

class Box {
 public:
  explicit Box(int side) : side_(side) {
    sink = side;
    sink = side + 1;
  }
  Box(const Box&) = delete;
  Box& operator=(const Box&) = delete;
  ~Box() { sink = side_ * 3; }

  [[nodiscard]] int width() const { return side_ + sink; }
  [[nodiscard]] int area() const {
    const int first = width();
    return first * width();
  }

 private:
  int side_;
};

namespace detail {

inline int scramble(int value) {
  for (int round = 0; round < sink; ++round) {
    value ^= value << 3;
    if (value % 7 == 0) sink = value;
  }
  return value;
}

}  // namespace detail

inline int weigh(int side) {
  const Box box(side);
  if (box.area() > 100) return detail::scramble(box.width());
  return box.area();
}

}  // namespace shapes
