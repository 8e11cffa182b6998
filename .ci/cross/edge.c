/* Stands where Edge is installed, and hands its arguments to the Unix script in $BROWSER_BRIDGE. */
#include <process.h>
#include <stdlib.h>
#include <windows.h>

int main(int count, const char **words) {
    /* Wine joins the words with spaces, and splits them again. */
    for (int i = 0; i < count; i++) {
        char *quoted = malloc(strlen(words[i]) + 3);
        wsprintfA(quoted, "\"%s\"", words[i]);
        words[i] = quoted;
    }
    _spawnv(_P_NOWAIT, getenv("BROWSER_BRIDGE"), words);
    Sleep(INFINITE);
}
