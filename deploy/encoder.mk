# What the encoders need of the compiler and the linker.
EXTRA_LIBS += -ldnnl -lgomp

# The kernels may fuse and vectorize: their results need only repeat on one kind of CPU.
%/cartography/encoder/kernels.o: COMPILE += -O3 -fopenmp-simd -ffp-contract=fast -fno-trapping-math
