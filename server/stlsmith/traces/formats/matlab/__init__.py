"""The .mat files of MATLAB, and the results of Dymola and OpenModelica."""
