# tests/platforms.sh adds this to the project for MinGW, whose own linker takes many minutes for a large unoptimised
# program. Its g++ cannot be told to use another, so clang drives lld over the same objects and libraries.
set(CMAKE_CXX_LINK_EXECUTABLE
    "clang++-19 --target=x86_64-w64-mingw32 -fuse-ld=lld -static -pthread <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
