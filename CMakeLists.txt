cmake_minimum_required(VERSION 3.20)
project(steel_inventory)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB_RECURSE interfaces CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/interfaces
  interfaces/*.msg interfaces/*.srv interfaces/*.action)
list(TRANSFORM interfaces PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/interfaces:")
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES geometry_msgs sensor_msgs std_msgs)

# ament_python_install_package clashes with the generated package of the same name, so install beside it.
install(DIRECTORY ${PROJECT_NAME}/ DESTINATION ${PYTHON_INSTALL_DIR}/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE)
install(DIRECTORY config launch rviz DESTINATION share/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE)

# The nodes need libraries from pip, which `ros2` and its Python lack. So each executable names its Python.
if(NOT STEEL_INVENTORY_PYTHON AND DEFINED ENV{VIRTUAL_ENV})
  set(STEEL_INVENTORY_PYTHON "$ENV{VIRTUAL_ENV}/bin/python" CACHE FILEPATH "The Python that runs the nodes" FORCE)
elseif(NOT STEEL_INVENTORY_PYTHON)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  set(STEEL_INVENTORY_PYTHON "${Python3_EXECUTABLE}")
endif()

set(executables bar_counter camera classifier console gateway launch_plan light manual_rig mission replay rig simulator sweep)
foreach(executable ${executables})
  # --symlink-install links to this file, so it must be executable itself.
  configure_file(scripts/node.in executables/${executable} @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/executables/${executable} DESTINATION lib/${PROJECT_NAME})
endforeach()

if(BUILD_TESTING)
  # Not ament_add_pytest_test, which adds no test at all where that Python lacks pytest.
  set(results "${AMENT_TEST_RESULTS_DIR}/${PROJECT_NAME}/pytest.xunit.xml")
  ament_add_test(pytest
    COMMAND "${STEEL_INVENTORY_PYTHON}" -m pytest "--junit-xml=${results}"
    RESULT_FILE "${results}" WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" TIMEOUT 3600)
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
