# Ubuntu 22.04's default JDK is 11, which is too old.
javac --release 17 -version >/dev/null 2>&1 || missing+=(openjdk-17-jdk-headless)
