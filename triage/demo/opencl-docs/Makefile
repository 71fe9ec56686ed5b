html:
	asciidoctor -D out OpenCL_API.txt OpenCL_C.txt
