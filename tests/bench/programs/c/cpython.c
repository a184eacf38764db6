// Runs cpython_work.py. The second argument is the folder that holds it and the standard library.
#include <Python.h>

#include "../driver.h"

int main(int argc, char **argv) {
    CHECK(argc == 3);
    PyConfig config;
    PyConfig_InitIsolatedConfig(&config);
    config.site_import = 0;
    // Every run compiles the same modules and hashes alike.
    config.write_bytecode = 0;
    config.use_hash_seed = 1;
    config.module_search_paths_set = 1;
    CHECK(!PyStatus_Exception(PyConfig_SetBytesString(&config, &config.home, argv[2])));
    CHECK(!PyStatus_Exception(PyWideStringList_Append(&config.module_search_paths, config.home)));
    CHECK(!PyStatus_Exception(Py_InitializeFromConfig(&config)));
    char command[100];
    sprintf(command, "import cpython_work; cpython_work.main(%d)", rounds_from(argc, argv));
    CHECK(PyRun_SimpleString(command) == 0);
    return Py_FinalizeEx();
}
