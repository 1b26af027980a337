constexpr int Factor = 10;
