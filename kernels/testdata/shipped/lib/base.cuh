#pragma once
constexpr int Base = 40;
