// SPDX-License-Identifier: GPL-2.0-only
#include <filesystem>
#include <fstream>
#include <thread>

namespace journal
{
template <typename Entry> struct Writer {
	[[gnu::noipa]] static void append(const Entry &entry)
	{
		std::ofstream file("data");

		file << entry << std::endl;
	}
};

[[gnu::noipa]] bool prepare()
{
	return !std::filesystem::create_directory("folder");
}
} // namespace journal

int main()
{
	std::jthread([] { journal::Writer<int>::append(1); }).join();
	return journal::prepare();
}
