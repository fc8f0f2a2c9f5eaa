#include <gtest/gtest.h>

#include <vector>

TEST(gtest, passes) {
  testing::internal::CaptureStdout();
  std::printf("%d", 12);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "12");
}

TEST(gtest, fails) { EXPECT_EQ(std::vector<int>(2, 7), std::vector<int>(1, 7)); }
