// SPDX-License-Identifier: GPL-2.0-only
/* A Python extension that computes for a third of a second and then makes one system call. */
#define Py_LIMITED_API 0x030b0000
#include <Python.h>
#include <sys/stat.h>
#include <time.h>

static volatile unsigned long checksum;

[[gnu::noipa]] static void extension_compute(void)
{
	struct timespec used;

	do {
		for (int i = 0; i < 1000000; i++)
			checksum = checksum * 31 + i;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	} while (!used.tv_sec && used.tv_nsec < 333000000);
}

[[gnu::noipa]] static void extension_store(void)
{
	checksum += mkdir("/", 0);
}

static PyObject *work(PyObject *module, PyObject *unused)
{
	PyThreadState *state = PyEval_SaveThread();

	extension_compute();
	extension_store();
	PyEval_RestoreThread(state);
	Py_RETURN_NONE;
}

PyMODINIT_FUNC PyInit_extension(void)
{
	static PyMethodDef methods[] = { { "work", work, METH_NOARGS }, {} };
	static PyModuleDef module = { PyModuleDef_HEAD_INIT, "extension", .m_methods = methods };

	return PyModule_Create(&module);
}
