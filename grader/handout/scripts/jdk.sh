command -v javac >/dev/null || missing+=(default-jdk-headless)
