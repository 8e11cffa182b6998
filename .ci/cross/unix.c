/* A Windows program that stands for the Unix program of its own name, which unix.sh runs.
 * Wine can start a Unix program, but cannot wait for it or give it a pipe, so files carry all. */
#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <stdio.h>
#include <windows.h>

static char errand[40];

static const char *file_named(const char *name) {
    static char path[MAX_PATH];
    sprintf(path, "C:\\errands\\%s.%s", errand, name);
    return path;
}

static void write_words(int count, wchar_t **words) {
    static char text[1 << 17];
    FILE *file = fopen(file_named("words"), "wb");
    for (int i = 0; i < count; i++) {
        int length = WideCharToMultiByte(CP_UTF8, 0, words[i], -1, text, sizeof text, NULL, NULL);
        fwrite(text, 1, length, file);
    }
    fclose(file);
}

static void pass_on(int from, int to) {
    char bytes[4096];
    /* Wine remembers that a file had ended, until a seek. */
    lseek(from, 0, SEEK_CUR);
    for (int length; (length = read(from, bytes, sizeof bytes)) > 0;) {
        write(to, bytes, length);
    }
}

int wmain(int count, wchar_t **words) {
    sprintf(errand, "%lu-%llu", GetCurrentProcessId(), GetTickCount64());
    write_words(count, words);
    /* This file goes however we end, and then the Unix program is killed. */
    open(file_named("wanted"), O_CREAT | O_TEMPORARY | O_NOINHERIT, 0600);
    int output = open(file_named("out"), O_CREAT | O_BINARY, 0600);
    int errors = open(file_named("err"), O_CREAT | O_BINARY, 0600);
    setmode(1, O_BINARY);
    setmode(2, O_BINARY);
    _spawnl(_P_NOWAIT, SCRIPT, "unix.sh", errand, NULL);

    FILE *ending;
    do {
        Sleep(10);
        ending = fopen(file_named("status"), "r");
        pass_on(output, 1);
        pass_on(errors, 2);
    } while (!ending);
    int status = 1;
    fscanf(ending, "%d", &status);
    return status;
}
